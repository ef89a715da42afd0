"""Where the C libraries and the C command lie."""

from pathlib import Path

from . import __path__ as package_folders

# An installed package carries them, in a second folder if it is editable. A checkout has them in build/.
FOLDERS = (
    *(Path(folder).resolve() / "lib" for folder in package_folders),
    Path(__file__).resolve().parents[2] / "build",
)
