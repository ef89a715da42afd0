#!/usr/bin/env python3
"""Make the README's three pictures, as screenshots of reports in Chromium."""

import shutil
import subprocess
from pathlib import Path

import rival
from corpus import Bench, Entry
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
WORK, PICTURES = ROOT / "build/pictures", ROOT / "docs/pictures"
WHISK = ROOT / "tests/data/tasks/whisk.obj"
WIDTH, HEIGHT = 560, 440


def shoot(page: Page, name: str, *panels: tuple[str, str]) -> None:
    """Each panel is a caption and a report's address, and they stand side by side."""
    cells = "".join(
        f'<div style="flex: 1"><iframe src="{address}&bare" style="width: 100%; height: {HEIGHT - 34}px; '
        f'border: 0"></iframe><br>{caption}</div>'
        for caption, address in panels
    )
    sheet = WORK / f"{name}.html"
    sheet.write_text(
        f'<body style="margin: 0; display: flex; font: 16px system-ui; text-align: center">{cells}</body>'
    )
    page.goto(sheet.as_uri())
    for frame in page.main_frame.child_frames:
        frame.wait_for_selector("canvas[data-still]")
    page.screenshot(path=PICTURES / f"{name}.png")


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    PICTURES.mkdir(exist_ok=True)
    bench = Bench(ROOT / "build/dunnage", WORK, [], 1)
    subprocess.run([bench.dunnage, "demo", "-o", WORK, "--quiet"], check=True)
    ours = bench.run("collide", WHISK, "--task", WHISK.with_suffix(".task.json"), "-o", WORK / "ours").report
    theirs = bench.run("check", WHISK, rival.kept_hulls(bench, Entry(WHISK)), "-o", WORK / "theirs").report
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, device_scale_factor=1.5)
        shoot(
            page,
            "whisk",
            (f"Dunnage, for its task: {ours['hulls']} hulls", "ours/report.html#zoom=1.15"),
            (f"CoACD: {theirs['hulls']} hulls", "theirs/report.html#zoom=1.15"),
        )
        shoot(
            page,
            "peel",
            ("A carton peels off its cups", "peel/report.html#time=1.88&azimuth=22&elevation=12&zoom=1.1"),
        )
        shoot(
            page, "drape", ("50 &micro;m film over a sharp box", "drape/report.html#zoom=1.35&elevation=30")
        )


if __name__ == "__main__":
    main()
