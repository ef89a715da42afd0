"""Wall time on two threads against one, and whether the files are the same."""

from pathlib import Path

import rival
from corpus import Bench
from table import Table


def contents(folder: Path) -> dict[Path, list[bytes]]:
    """Every file's lines, less the report's timings."""
    return {
        path.relative_to(folder): [
            line for line in path.read_bytes().split(b"\n") if b'_seconds": ' not in line
        ]
        for path in folder.rglob("*")
        if path.is_file()
    }


def measure(bench: Bench) -> Table:
    table = Table()
    for entry in bench.entries:
        folders = [bench.output / f"threads-{count}" / entry.path.name for count in (1, 2)]
        one, two = (
            bench.median_run(*rival.matching_words(bench, entry, folder), "--threads", str(count))
            for count, folder in enumerate(folders, start=1)
        )
        table.add(
            {
                "mesh": entry.path.name,
                "one thread, s": one.wall_seconds,
                "two threads, s": two.wall_seconds,
                "speed-up": one.wall_seconds / two.wall_seconds,
                "same bytes": "yes" if contents(folders[0]) == contents(folders[1]) else "NO",
            }
        )
    slow, fast = table.total("one thread, s"), table.total("two threads, s")
    same = sum(row["same bytes"] == "yes" for row in table.rows)
    table.conclusion = (
        f"{fast:.2f} s against {slow:.2f} s: {slow / fast:.2f} times faster. "
        f"The same bytes for {same} of {len(table.rows)} meshes."
    )
    return table
