"""The rules of the source tree, the shape of the libraries, and the installed package."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from test_assimp_guard import fbx_whose_model_is_its_own_parent

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DUNNAGE", ROOT / "build/dunnage")).resolve().parent
CORE_LAYERS = [
    "base",
    "math",
    "geometry",
    "collider",
    "task",
    "body",
    "carton",
    "suction",
    "shell",
    "world",
    "gpu",
]
LAYERS = [*CORE_LAYERS, "study", "io", "report", "command", "cli"]
HEADERS = sorted(ROOT.glob("include/dunnage/*.h"))
SOURCES = sorted(ROOT.glob("src/**/*.[ch]"))

needs_elf = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbol tables")


def run(*command, env=None):
    result = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def symbols(library, option):
    return {line.split()[-1].split("@")[0] for line in run("nm", "-D", option, BUILD / library).splitlines()}


def declared(header):
    return set(re.findall(r"^DN_API [^(;]*?(\w+)\(", header.read_text(), re.MULTILINE))


def layer_of(source):
    return source.relative_to(ROOT / "src").parts[0]


def test_a_folder_includes_only_folders_above_it():
    for source in SOURCES:
        allowed = LAYERS[: LAYERS.index(layer_of(source)) + 1]
        for include in re.findall(r'#\s*include "(.*)"', source.read_text()):
            assert include.split("/")[0] in allowed, f"{source} includes {include}"


@needs_elf
def test_the_core_includes_no_header_of_the_tools():
    tools = symbols("libdunnage-tools.so", "--defined-only")
    tool_headers = [header.name for header in HEADERS if declared(header) & tools]
    assert "mesh_file.h" in tool_headers
    for source in SOURCES:
        if layer_of(source) in CORE_LAYERS:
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
