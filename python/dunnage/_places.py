"""Where the C libraries and the C command lie."""

from pathlib import Path

from . import __path__ as package_folders
from ._errors import InternalError

# An installed package carries them, in a second folder if it is editable. A checkout has them in build/.
FOLDERS = (
    *(Path(folder).resolve() / "lib" for folder in package_folders),
    Path(__file__).resolve().parents[2] / "build",
)


def command_path() -> str:
    for folder in FOLDERS:
        if (folder / "dunnage").is_file():
            return str(folder / "dunnage")
    raise InternalError(f"the C command is not in {FOLDERS[0]}; reinstall, or run make")
