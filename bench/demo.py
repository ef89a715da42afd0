"""The time of the whole demo, and the sizes of its pages."""

import subprocess
import time

from corpus import Bench
from table import Table


def measure(bench: Bench) -> Table:
    table, folder = Table(), bench.output / "demo"
    for threads in (1, 2):
        start = time.perf_counter()
        subprocess.run([bench.dunnage, "demo", "-o", folder, "--quiet", f"--threads={threads}"], check=True)
        table.add({"threads": threads, "wall s": time.perf_counter() - start})
    sizes = [page.stat().st_size / 1e6 for page in folder.glob("*/report.html")]
    table.conclusion = f"{len(sizes)} reports, of {min(sizes):.2f} to {max(sizes):.2f} MB"
    return table
