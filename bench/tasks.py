"""Hulls and CPU time for the example tasks and for prompts, beside CoACD's defaults on the same meshes."""

from pathlib import Path

import rival
from corpus import Bench, Entry
from table import Table

TASKS = Path(__file__).resolve().parents[1] / "tests" / "data" / "tasks"

# For the meshes of the corpus whose names start so.
PROMPTS = {
    "whisk": ["grasp the whisk by the handle and put it in a drawer"],
    "mug": ["push it across the table", "hang it by the handle", "drop a ball in it"],
}


def example_words(bench: Bench, name: str) -> list[str | Path]:
    folder = bench.output / "tasks" / name
    return ["collide", TASKS / f"{name}.obj", "-o", folder, "--task", TASKS / f"{name}.task.json"]


def measure(bench: Bench) -> Table:
    cases = [
        (Entry(path), "its task file", example_words(bench, path.stem))
        for path in sorted(TASKS.glob("*.obj"))
    ]
    for entry in bench.entries:
        for number, prompt in enumerate(PROMPTS.get(entry.path.stem, [])):
            folder = bench.output / "tasks" / f"{entry.path.stem}-prompt-{number}"
            words = ["collide", entry.path, "-o", folder, *entry.frame_options, "--prompt", prompt]
            cases.append((entry, f'"{prompt}"', words))

    table, their_seconds = Table(), {}
    for entry, task, words in cases:
        if entry not in their_seconds:
            their_seconds[entry] = rival.decompose(bench, entry)
        ours = bench.median_run(*words, "--threads", "1")
        table.add(
            {
                "mesh": f"{entry.path.parent.name}/{entry.path.name}",
                "task": task,
                "hulls": ours.report["hulls"],
                "CoACD hulls": len(rival.read_point_sets(rival.hulls_path(bench, entry))),
                "CPU s": ours.cpu_seconds,
                "CoACD CPU s": their_seconds[entry],
            }
        )
    seconds, theirs = table.total("CPU s"), sum(their_seconds.values())
    table.conclusion = (
        f"{seconds:.2f} s against {theirs:.1f} s for CoACD once a mesh ({theirs / seconds:.1f} times less)."
    )
    return table
