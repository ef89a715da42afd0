"""Each way of installing, from a copy of the source into a clean folder. These need the package index."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from command import AWKWARD, CHANNEL, DUNNAGE, PATIENCE, ROOT, refusal
from formats import write_3mf, write_fbx
from shapes import box, read_obj

PICK = ROOT / "examples/scenes/carton_pick.json"
PYTHON_COMMANDS = ["batch", "convert", "plan"]
SCRIPT = """
import sys, dunnage
assert dunnage.__file__.startswith(sys.prefix), dunnage.__file__
assert len(dunnage.collide("y_up.glb", tolerance=0.002).hulls) == 3
world = dunnage.World("carton_pick.json")
world.step(600)
print(world.object("box").position[2])
"""

# The copies are built in a folder just under their root, as the checkout is, so ccache serves every file.
ENVIRONMENT = {
    "CC": "cc",
    **{name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "MAKEFLAGS")},
    "CMAKE_C_COMPILER_LAUNCHER": str(ROOT / "scripts/cached.sh"),
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "SKBUILD_BUILD_DIR": "build-wheel",
}


def call(*words: object, cwd: Path, fails: bool = False, **variables: str) -> str:
    result = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env={**ENVIRONMENT, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert bool(result.returncode) == fails, result.stdout
    return result.stdout


def pip_install(what: object, home: Path, cwd: Path, **options) -> str:
    call(sys.executable, "-m", "venv", "--without-pip", home, cwd=cwd)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    return call(*pip, "install", "--no-compile", what, cwd=cwd, **options)


@pytest.fixture(scope="module")
def sdist(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("sdist")
    call(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", folder, cwd=ROOT)
    return next(folder.glob("dunnage-*.tar.gz"))


@pytest.fixture
def source(sdist, tmp_path) -> Path:
    call("tar", "xf", sdist, cwd=tmp_path)
    return tmp_path / sdist.name.removesuffix(".tar.gz")


@pytest.fixture
def repository(source) -> Path:
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "All"], ["tag", "release"]):
        call("git", *words, cwd=source)
    return source


def assert_the_jobs_run(home: Path, source: Path) -> None:
    shutil.rmtree(source)
    work = home.parent / "work"
    work.mkdir()
    shutil.copy(AWKWARD / "y_up.glb", work)
    shutil.copy(PICK, work)
    write_3mf(work / "two.3mf", box((0, 0, 0), (1, 2, 3)), "centimeter")
    write_fbx(work / "two.fbx", box((0, 0, 0), (1, 2, 3)))
    command = home / "bin/dunnage"

    for mesh, hulls in [("y_up.glb", 3), ("two.3mf", 2), ("two.fbx", 2)]:
        call(command, "collide", mesh, "-o", "out", "--tolerance", "2mm", cwd=work)
        assert len(read_obj(work / "out/hulls.obj")) == hulls
    call(command, "run", PICK.name, "-o", "pick", cwd=work)
    assert json.loads((work / "pick/summary.json").read_text())
    assert float(call(home / "bin/python", "-c", SCRIPT, cwd=work)) > 0.3
    assert next(home.glob("lib/*/site-packages/dunnage/py.typed"))


def test_pip_installs_from_a_folder(source, tmp_path):
    pip_install(".", tmp_path / "home", cwd=source)
    assert_the_jobs_run(tmp_path / "home", source)


def test_pip_installs_from_git(repository, tmp_path):
    pip_install(f"git+{repository.as_uri()}", tmp_path / "home", cwd=tmp_path)
    assert_the_jobs_run(tmp_path / "home", repository)


@pytest.mark.skipif(sys.platform != "linux", reason="auditwheel is for Linux")
def test_the_wheel_is_self_contained_lean_and_licensed(source, tmp_path):
    call("make", "wheel", f"PYTHON={sys.executable}", cwd=source)
    (wheel,) = source.glob("dist/*")
    assert "-py3-none-manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    libraries = [re.split(r"-[0-9a-f]{8}|\.so", Path(name).name)[0] for name in names if ".so" in name]
    assert len(libraries) == len(set(libraries))
    bundled = set(libraries) - {"libdunnage", "libdunnage-tools"}
    assert bundled >= {"libassimp", "libcminpack", "libexpat", "libjansson", "libminizip"}
    assert bundled == {Path(name).parent.name for name in names if re.search("/licenses/.+/.", name)}

    home = tmp_path / "home"
    pip_install(wheel, home, cwd=tmp_path)
    everywhere = {"libc", "libm", "libpthread", "libdl", "librt", "libz", "libstdc++", "libgcc_s"}
    for binary in home.glob("lib/*/site-packages/dunnage/lib/*"):
        assert ".debug_info" not in call("objdump", "-h", binary, cwd=tmp_path)
        for name, path in re.findall(r"(\S+?)\.so\S* => (\S+)", call("ldd", binary, cwd=tmp_path)):
            assert name in everywhere or path.startswith(str(home)), f"{binary} needs {path}"
    assert_the_jobs_run(home, source)


def test_the_sdist_holds_nothing_built(sdist):
    with tarfile.open(sdist) as archive:
        assert [name for name in archive.getnames() if re.search(r"/(build|dist|\.venv)[^/]*/", name)] == []


def test_a_missing_library_is_named_with_the_line_that_installs_it(source, tmp_path):
    known = tmp_path / "pkgconfig"
    known.mkdir()
    for module in ("cminpack", "expat", "jansson", "minizip", "zlib"):
        folder = call("pkg-config", "--variable=pcfiledir", module, cwd=tmp_path).strip()
        shutil.copy(Path(folder, f"{module}.pc"), known)
    hidden = {"PKG_CONFIG_LIBDIR": str(known), "PKG_CONFIG_PATH": ""}
    message = pip_install(".", tmp_path / "home", cwd=source, fails=True, **hidden)
    assert "not installed: assimp>=5.2.\n" in message
    (line,) = re.findall(r"^ *(?:sudo|brew) .*", message, re.MULTILINE)
    assert all(library in line for library in ("assimp", "cminpack", "expat", "jansson", "minizip"))
    assert line.strip() in (ROOT / "docs/tutorial.md").read_text()


def test_cmake_fetches_the_source_as_the_manual_says(repository, tmp_path):
    blocks = re.findall(r"```cmake\n(.*?)```", (ROOT / "docs/c-api.md").read_text(), re.DOTALL)
    (block,) = [block for block in blocks if "FetchContent" in block]
    fetched = tmp_path / "fetched"
    # For ccache's sake the build folder is inside the clone, which git wants empty at first.
    folders = f'SOURCE_DIR "{fetched}" BINARY_DIR "{fetched}/build" PATCH_COMMAND mkdir -p build'
    app = tmp_path / "app"
    app.mkdir()
    shutil.copy(ROOT / "examples/collide.c", app / "app.c")
    (app / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(App LANGUAGES C)\nadd_executable(app app.c)\n"
        + block.replace("URL", repository.as_uri()).replace("COMMIT", f"release {folders}")
    )
    call("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_RULE_MESSAGES=OFF", cwd=app)
    call("cmake", "--build", "build", "--target", "app", cwd=app)
    assert call(app / "build/app", CHANNEL, cwd=tmp_path).startswith("3 hulls")


def module(*words: str, fails: bool = False) -> str:
    return call(sys.executable, *words, cwd=ROOT / "python", fails=fails)


def test_the_package_passes_a_c_command_on_without_importing_numpy():
    imports = module("-X", "importtime", "-m", "dunnage", "--version")
    assert imports.endswith(call(DUNNAGE, "--version", cwd=ROOT))
    assert "numpy" not in imports
    assert 'did you mean "convert"?' in module("-m", "dunnage", "convret", fails=True)


@pytest.mark.parametrize("name", PYTHON_COMMANDS)
def test_a_python_command_is_listed_and_the_c_command_says_where_it_is(name):
    assert f"\n  {name} " in module("-m", "dunnage", "--help")
    assert "comes with the Python package" in refusal(name)
