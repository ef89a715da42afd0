"""Records what programs may rely on, one fact a line. docs/contributing.md says when to run it.

A fact is "subject: statement". A release keeps its promise if every recorded fact is still true, so what may
be added to, such as a def's fields or a flag's choices, has a fact for each item.
"""

import argparse
import re
import sys

from command import ROOT
from interface_facts import SECTIONS, Facts

RECORD = ROOT / "tests/data/released/interface.txt"
HEADING = "# Written by `make record`; see docs/contributing.md. Offsets are of a 64-bit machine."
RANGE = re.compile(r"from (\S+) to (\S+)")


def recorded() -> Facts:
    lines = RECORD.read_text(encoding="utf-8").splitlines() if RECORD.exists() else []
    return dict(line.split(": ", 1) for line in lines if not line.startswith("#"))


def still_holds(promised: str, found: str) -> bool:
    old, new = RANGE.fullmatch(promised), RANGE.fullmatch(found)
    if old and new:
        return float(new[1]) <= float(old[1]) and float(old[2]) <= float(new[2])
    return promised == found


def breaks(promised: Facts, found: Facts) -> list[str]:
    return [
        f'{subject} was "{statement}", and is ' + (f'now "{found[subject]}"' if subject in found else "gone")
        for subject, statement in promised.items()
        if subject not in found or not still_holds(statement, found[subject])
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unreleased", action="store_true", help="let facts go that no release has had")
    may_drop = parser.parse_args().unreleased
    found = {subject: statement for section in SECTIONS.values() for subject, statement in section().items()}
    broken = breaks(recorded(), found)
    for line in broken:
        print(line, file=sys.stderr)
    if broken and not may_drop:
        print("These would break released programs, so the record is unchanged.", file=sys.stderr)
        return 1
    RECORD.write_text("\n".join([HEADING, *map(": ".join, found.items()), ""]), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
