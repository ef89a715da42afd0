"""The rules of the source tree, the shape of the libraries, and the installed package."""

import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from test_assimp_guard import fbx_whose_model_is_its_own_parent

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DUNNAGE", ROOT / "build/dunnage")).resolve().parent
# Each folder may use those before it. A folder that is not listed fails the tests.
LAYERS = """
    core/base core/math core/geometry
    colliders/verify colliders/decompose colliders/parts colliders/task colliders/prompt colliders/image
    sim/collision sim/model sim/carton sim/suction sim/film sim/film/barrier sim/film/vbd sim/dynamics
    sim/coupling sim/gpu/device/libc sim/gpu sim/gpu/device
    study/margin study/envelope study/calibrate
    formats/text formats/output formats/mesh formats/export
    formats/task formats/log formats/trace formats/scene
    report jobs cli cli/main
""".split()  # noqa: SIM905
PRODUCTS = {"colliders", "sim"}
HEADERS = sorted(ROOT.glob("include/dunnage/*.h"))
SOURCES = sorted(ROOT.glob("src/**/*.[ch]"))

needs_elf = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbol tables")


def run(*command, env=None):
    result = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def symbols(library, option):
    """Leave out the private ones, and the absolute symbols that name versions."""
    rows = [line.split()[-2:] for line in run("nm", "-D", option, BUILD / library).splitlines()]
    return {name.split("@")[0] for kind, name in rows if kind != "A" and "@DUNNAGE_PRIVATE_" not in name}


def declared(header):
    return set(re.findall(r"^DN_API [^(;]*?(\w+)\(", header.read_text(), re.MULTILINE))


def layer_of(source):
    return source.parent.relative_to(ROOT / "src").as_posix()


def top_of(source):
    return layer_of(source).split("/")[0]


def may_use(source, other):
    is_before = LAYERS.index(layer_of(other)) <= LAYERS.index(layer_of(source))
    return is_before and {top_of(source), top_of(other)} != PRODUCTS


@pytest.fixture(scope="module")
def linkage():
    """Return the file that defines each symbol, and the symbols that each file uses."""
    owners, uses = {}, {}
    for compiled in BUILD.glob("CMakeFiles/*.dir/src/**/*.c.o"):
        source = ROOT / str(compiled).split(".dir/")[-1].removesuffix(".o")
        if source.exists():
            rows = [line.split()[-2:] for line in run("nm", "-g", compiled).splitlines()]
            owners |= {name: source for kind, name in rows if kind != "U"}
            uses[source] = {name for kind, name in rows if kind == "U"}
    assert len(uses) > 100
    return owners, uses


def test_a_folder_includes_only_folders_above_it():
    includes = [
        (source, ROOT / "src" / name)
        for source in SOURCES
        for name in re.findall(r'#\s*include "(.*)"', source.read_text())
    ]
    assert {layer_of(source) for source in SOURCES} == set(LAYERS)
    assert [pair for pair in includes if not may_use(*pair)] == []


@needs_elf
def test_a_folder_calls_only_folders_above_it(linkage):
    owners, uses = linkage
    calls = [(source, name) for source, names in uses.items() for name in names & owners.keys()]
    assert [(source, name) for source, name in calls if not may_use(source, owners[name])] == []


@needs_elf
def test_no_files_call_each_other_in_a_circle(linkage):
    owners, uses = linkage
    TopologicalSorter(
        {source: {owners[name] for name in names & owners.keys()} for source, names in uses.items()}
    ).prepare()


@needs_elf
def test_a_module_declares_its_functions_in_its_own_header(linkage):
    """But for the public ones. A kernel's version for AVX2 shares the header of the plain one."""
    owners, _ = linkage
    public = set().union(*map(declared, HEADERS)) | {"main"}
    strays = []
    for name, source in owners.items():
        header = source.with_name(source.stem.removesuffix("_avx2") + ".h")
        if name not in public and not (header.exists() and re.search(rf"\b{name}\b", header.read_text())):
            strays.append(f"{source.relative_to(ROOT)}: {name}")
    assert not strays, "\n".join(sorted(strays))


def test_no_struct_tag_is_defined_twice():
    tags = Counter(
        tag for path in SOURCES + HEADERS for tag in re.findall(r"struct (dn_\w+) {", path.read_text())
    )
    assert [tag for tag, count in tags.items() if count > 1] == []


def test_the_linter_and_the_fuzzer_know_the_sources_at_every_depth():
    (linted,) = re.findall(r"HeaderFilterRegex: '(.*)'", (ROOT / ".clang-tidy").read_text())
    assert [
        path for path in SOURCES + HEADERS if path.suffix == ".h" and not re.search(linted, str(path))
    ] == []
    lists = (ROOT / "fuzz/unguided.txt").read_text() + (ROOT / "fuzz/run.sh").read_text()
    patterns = [pattern.replace("$1", "*") for pattern in re.findall(r"(?:src|docs)/[\w/.*$]+", lists)]
    assert [pattern for pattern in patterns if not list(ROOT.glob(pattern.replace("**", "*")))] == []


@needs_elf
def test_the_core_includes_no_header_of_the_tools():
    tools = symbols("libdunnage-tools.so", "--defined-only")
    tool_headers = [header.name for header in HEADERS if declared(header) & tools]
    assert "mesh_file.h" in tool_headers
    for source in SOURCES:
        if top_of(source) in {"core", *PRODUCTS}:
            assert not [name for name in tool_headers if f"<dunnage/{name}>" in source.read_text()], source


def test_no_source_file_is_over_600_lines():
    assert [path for path in SOURCES + HEADERS if path.read_text().count("\n") > 600] == []


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.name)
@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c99"], ["c++", "-xc++"]], ids=["c", "c++"])
def test_a_public_header_compiles_alone(header, compiler):
    run(*compiler, "-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{ROOT}/include", header)


@needs_elf
def test_the_libraries_export_what_the_headers_declare_and_nothing_else():
    core = symbols("libdunnage.so", "--defined-only")
    tools = symbols("libdunnage-tools.so", "--defined-only")
    assert core | tools == set().union(*map(declared, HEADERS))
    assert not core & tools


@needs_elf
def test_the_tools_use_the_core_of_their_own_release_and_hold_no_copy():
    core = set(re.findall(r" T (\w+)", run("nm", BUILD / "libdunnage-static.a")))
    assert not core & set(re.findall(r" [Tt] (\w+)", run("nm", BUILD / "libdunnage-tools.so")))
    release = run(BUILD / "dunnage", "--version").split()[-1]
    assert f"U dn_run@DUNNAGE_PRIVATE_{release}\n" in run("nm", "-D", BUILD / "libdunnage-tools.so")


@needs_elf
def test_the_core_calls_itself_directly():
    assert " dn_" not in run("objdump", "--dynamic-reloc", BUILD / "libdunnage.so")


@needs_elf
@pytest.mark.parametrize("archive", ["libdunnage-static.a", "libdunnage-tools-static.a"])
def test_a_library_has_no_writable_globals(archive):
    rows = [line.split("|") for line in run("nm", "-f", "sysv", BUILD / archive).splitlines() if "|" in line]
    assert rows
    writable = re.compile(r"\.t?bss|\.tdata|\.data(?!\.rel\.ro)|\*COM\*")
    assert [row[0].strip() for row in rows if writable.match(row[-1].strip())] == []


@needs_elf
def test_the_core_needs_only_the_c_library_and_opens_no_files():
    needed = re.findall(r"NEEDED\s+(lib\w+)", run("objdump", "-p", BUILD / "libdunnage.so"))
    assert set(needed) <= {"libc", "libdl", "libm", "libpthread"}
    assert not symbols("libdunnage.so", "--undefined-only") & {"fopen", "open", "fprintf", "fwrite"}


@needs_elf
@pytest.mark.parametrize("library", ["libdunnage.so", "libdunnage-tools.so"])
def test_a_library_never_prints_exits_or_aborts(library):
    banned = {
        "printf",
        "__printf_chk",
        "puts",
        "perror",
        "stdout",
        "stderr",
        "exit",
        "abort",
        "__assert_fail",
    }
    assert not symbols(library, "--undefined-only") & banned


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def assert_example_works(program, env=None):
    assert run(program, ROOT / "tests/data/awkward/clean.obj", env=env).startswith("3 hulls")


def assert_pick_holds(program, env=None):
    assert run(program, env=env).startswith("held by 24 cups")


def test_the_examples_link_through_find_package(prefix, tmp_path):
    run("cmake", "-S", ROOT / "examples", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert_example_works(tmp_path / "collide")
    assert_pick_holds(tmp_path / "pick")


def test_the_examples_link_through_pkg_config(prefix, tmp_path):
    folder = next(prefix.rglob("dunnage.pc")).parent
    env = {**os.environ, "PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "dunnage-tools", env=env))
    run("cc", ROOT / "examples/collide.c", *flags, "-o", tmp_path / "collide")
    assert_example_works(tmp_path / "collide", env)
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "dunnage", env=env))
    run("cc", ROOT / "examples/pick.c", *flags, "-o", tmp_path / "pick")
    assert_pick_holds(tmp_path / "pick", env)


@needs_elf
def test_the_installed_library_finds_the_command_in_which_assimp_runs(prefix, tmp_path):
    mesh = fbx_whose_model_is_its_own_parent(tmp_path)
    load = f"import ctypes as c; tools = c.CDLL({str(next(prefix.rglob('libdunnage-tools.so')))!r})"
    read = f"print(tools.dn_mesh_file_read({bytes(mesh)!r}, None, None, c.byref(c.c_void_p()), None))"
    assert run(sys.executable, "-c", f"{load}; {read}") == "1\n"


def test_the_installed_command_runs(prefix):
    assert "collide" in run(prefix / "bin/dunnage", "--help")
