"""Builds a self-contained wheel into dist/, with the licences of the libraries that it bundles."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
COMMON_LICENCES = Path("/usr/share/common-licenses")


def output(*command: object) -> str:
    """Return what a query prints, or nothing if its program is not installed or knows no answer."""
    if not shutil.which(str(command[0])):
        return ""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    return result.stdout if result.returncode == 0 else ""


def run_module(*words: object) -> None:
    # auditwheel looks for patchelf on the path.
    path = str(SCRIPTS) + os.pathsep + os.environ["PATH"]
    if subprocess.call([sys.executable, "-m", *map(str, words)], env={**os.environ, "PATH": path}):
        sys.exit(f"No wheel was made: {words[0]} failed.")


def unpack(wheel: Path, folder: Path) -> Path:
    run_module("wheel", "unpack", "--dest", folder, wheel)
    return next(folder.iterdir())


def stem(library: Path) -> str:
    """Return a library's name without its version, or the hash that auditwheel adds."""
    return re.sub(r"(-[0-9a-f]{8})?\.so.*", "", library.name)


def system_libraries(tree: Path) -> dict[str, Path]:
    listing = output("ldd", tree / "dunnage/lib/dunnage")
    paths = [Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", listing)]
    return {stem(path): path for path in paths}


def name_expat_in_full(tree: Path, expat: Path) -> None:
    """auditwheel takes libexpat.so.1 to be everywhere, but slim images lack it. Any other name it bundles."""
    for binary in tree.glob("dunnage/lib/*"):
        subprocess.check_call([SCRIPTS / "patchelf", "--replace-needed", "libexpat.so.1", expat.name, binary])


def licence_files(library: Path) -> list[Path]:
    """Ask the system's package manager for the licence of the package that owns a library."""
    if owner := output("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"):
        notice = Path("/usr/share/doc", owner.split(":")[0], "copyright")
        if not notice.is_file():
            return []
        # Debian's notices leave out the text of the common licences, and name their files.
        text = notice.read_text(errors="replace")
        cited = re.findall(rf"{COMMON_LICENCES}/([\w.+-]*\w)", text)
        return [notice, *(path for path in COMMON_LICENCES.iterdir() if path.name in cited)]
    if owner := output("pacman", "-Qqo", library):
        return list(Path("/usr/share/licenses", owner.strip()).glob("*"))
    listed = output("rpm", "--query", "--licensefiles", "--file", library).splitlines()
    return [path for path in map(Path, listed) if path.is_file()]


def add_licences(tree: Path, originals: dict[str, Path]) -> None:
    licences = next(tree.glob("*.dist-info")) / "licenses"
    for name in map(stem, tree.glob("dunnage.libs/*")):
        files = licence_files(originals[name])
        if not files:
            print(f"warning: no licence found for {originals[name]}; add it before you share the wheel")
        for file in files:
            (licences / name).mkdir(exist_ok=True)
            shutil.copyfile(file, licences / name / file.name)


def main() -> None:
    if sys.platform != "linux":
        sys.exit("A self-contained wheel needs auditwheel, which is for Linux. Use: pip install .")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run_module("build", "--wheel", "-Cbuild-dir=build-wheel", "--outdir", scratch / "plain", ROOT)
        plain = unpack(next(scratch.glob("plain/*.whl")), scratch / "plain-tree")
        originals = system_libraries(plain)
        name_expat_in_full(plain, originals["libexpat"])
        run_module("wheel", "pack", "--dest-dir", scratch, plain)
        run_module("auditwheel", "repair", "--wheel-dir", scratch / "bundled", *scratch.glob("*.whl"))
        tree = unpack(next(scratch.glob("bundled/*.whl")), scratch / "bundled-tree")
        add_licences(tree, originals)
        (ROOT / "dist").mkdir(exist_ok=True)
        for earlier in ROOT.glob("dist/dunnage-*.whl"):
            earlier.unlink()
        run_module("wheel", "pack", "--dest-dir", ROOT / "dist", tree)


if __name__ == "__main__":
    main()
