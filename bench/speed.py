"""CPU time and hull count on one thread, beside CoACD in the same run."""

import rival
from corpus import Bench
from table import Table


def measure(bench: Bench) -> Table:
    table = Table()
    for entry in bench.entries:
        their_seconds = rival.decompose(bench, entry)
        theirs = rival.read_point_sets(rival.hulls_path(bench, entry))
        words = rival.matching_words(bench, entry, bench.output / "dunnage" / entry.path.name)
        ours = bench.median_run(*words, "--threads", "1")
        table.add(
            {
                "mesh": entry.path.name,
                "tolerance, %": 100 * ours.report["tolerance"] / ours.report["mesh"]["longest_side"],
                "hulls": ours.report["hulls"],
                "CoACD hulls": len(theirs),
                "vertices": ours.report["vertices"],
                "CoACD vertices": sum(map(len, theirs)),
                "CPU s": ours.cpu_seconds,
                "CoACD CPU s": their_seconds,
            }
        )
    hulls, their_hulls = table.total("hulls"), table.total("CoACD hulls")
    seconds, their_seconds = table.total("CPU s"), table.total("CoACD CPU s")
    table.conclusion = (
        f"{hulls:.0f} hulls against {their_hulls:.0f} ({hulls / their_hulls:.2f} of them), "
        f"in {seconds:.2f} s against {their_seconds:.1f} s ({their_seconds / seconds:.1f} times less)."
    )
    return table
