"""Replaces one set of files by another in a single rename, by the method of the command's src/io/stage.h."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

STAGE = ".dunnage-swap"


def _files_under(*sides: Path) -> list[Path]:
    return sorted({path.relative_to(side) for side in sides for path in side.rglob("*") if not path.is_dir()})


def _link_target(name: Path) -> Path:
    return Path(*[".."] * (len(name.parts) - 1), STAGE, "now", name)


def _is_link(folder: Path, name: Path) -> bool:
    return (folder / name).is_symlink() and (folder / name).readlink() == _link_target(name)


def _with_parents(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _replace_by_link(stage: Path, path: Path, target: Path) -> None:
    (stage / "link").symlink_to(target)
    (stage / "link").rename(_with_parents(path))


def settle(folder: Path) -> None:
    """Put the files of the set that holds in their places, wherever a replacement stopped."""
    stage = folder / STAGE
    if stage.is_symlink() or not stage.is_dir():
        return
    holding = stage / ("now" if os.path.lexists(stage / "now") else "old")
    for name in _files_under(stage / "new", stage / "old", holding):
        if os.path.lexists(folder / name) and not _is_link(folder, name):
            continue  # settled already, or the user's
        if (holding / name).exists():
            (holding / name).rename(_with_parents(folder / name))
            continue
        with suppress(FileNotFoundError, NotADirectoryError):
            (folder / name).unlink()
        with suppress(OSError):
            for parent in name.parents[:-1]:
                (folder / parent).rmdir()
    for side in (stage / "new", stage / "old", stage):  # "now" says which set holds, so it goes last
        with suppress(FileNotFoundError):
            shutil.rmtree(side)


def _can_link(stage: Path) -> bool:
    try:
        (stage / "now").symlink_to("old")
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    return True


def _commit_by_links(folder: Path, stage: Path, names: list[Path]) -> None:
    for name in names:
        if os.path.lexists(folder / name):
            try:
                os.link(folder / name, _with_parents(stage / "old" / name))
            except OSError:
                (folder / name).rename(stage / "old" / name)
        _replace_by_link(stage, folder / name, _link_target(name))
    _replace_by_link(stage, stage / "now", Path("new"))


def _commit_by_moves(folder: Path, stage: Path, names: list[Path]) -> None:
    for name in names:
        if os.path.lexists(folder / name):
            (folder / name).rename(_with_parents(stage / "old" / name))
    (stage / "new").rename(stage / "now")
    settle(folder)


@contextmanager
def replacing(folder: Path, earlier: Iterable[str]) -> Iterator[Path]:
    """Yield a folder to write in. Its files then take their places in `folder`, and the `earlier` ones go.

    The caller keeps other runs out, and has settled the folder and seen that none of the user's files is in
    the way.
    """
    stage = folder / STAGE
    try:
        (stage / "new").mkdir(parents=True)
        yield stage / "new"
        names = sorted({*map(Path, earlier), *_files_under(stage / "new")})
        (_commit_by_links if _can_link(stage) else _commit_by_moves)(folder, stage, names)
    finally:
        with suppress(OSError):  # the next run does it
            try:
                settle(folder)
            finally:
                settle(folder)  # Ctrl-C may have cut the first short
