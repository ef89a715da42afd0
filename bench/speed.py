"""CPU time and hull count on one thread, beside CoACD and V-HACD in the same run."""

import rival
from corpus import Bench
from table import Table


def measure(bench: Bench) -> Table:
    table = Table()
    for entry in bench.entries:
        their_seconds = rival.decompose(bench, entry)
        theirs = rival.read_point_sets(rival.hulls_path(bench, entry))
        fast, fast_seconds = rival.run_coacd(entry, **rival.NEWTON_SETTINGS)
        voxel, voxel_seconds = rival.run_vhacd(bench, entry)
        words = rival.matching_words(bench, entry, bench.output / "dunnage" / entry.path.name)
        ours = bench.median_run(*words, "--threads", "1")
        table.add(
            {
                "mesh": entry.path.name,
                "tolerance, %": 100 * ours.report["tolerance"] / ours.report["mesh"]["longest_side"],
                "hulls": ours.report["hulls"],
                "CoACD hulls": len(theirs),
                "fast CoACD hulls": len(fast),
                "V-HACD hulls": len(voxel),
                "vertices": ours.report["vertices"],
                "CoACD vertices": sum(map(len, theirs)),
                "CPU s": ours.cpu_seconds,
                "CoACD CPU s": their_seconds,
                "fast CoACD CPU s": fast_seconds,
                "V-HACD CPU s": voxel_seconds,
            }
        )
    hulls, seconds = table.total("hulls"), table.total("CPU s")
    table.conclusion = f"{hulls:.0f} hulls in {seconds:.2f} s."
    for name in ("CoACD", "fast CoACD", "V-HACD"):
        their_hulls, their_seconds = table.total(f"{name} hulls"), table.total(f"{name} CPU s")
        table.conclusion += (
            f" Against {name}: {hulls / their_hulls:.2f} of its {their_hulls:.0f} hulls, "
            f"and {their_seconds / seconds:.1f} times faster than its {their_seconds:.1f} s."
        )
    return table
