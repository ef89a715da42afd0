"""The reports, in real Chromium."""

import io
import json
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from command import CHANNEL, ROOT, Output, collide, refusal, run, write_task
from PIL import Image
from playwright.sync_api import sync_playwright
from scenes import DRAPE, PRESSURE, TABLE, Result, sets, simulate, write_scene
from scipy.spatial import KDTree
from shapes import bowl, box, write_obj

MAX_BYTES = 10_000_000
DATA = 'JSON.parse(document.getElementById("data").textContent)'
HOSTILE = "=<img src=x onerror=alert(1)><!--<script>\"'&amp;{{data}} 箱 علبة"


@pytest.fixture(scope="module")
def tab():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium-headless-shell"], check=True)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path)
        tab = browser.new_page(viewport={"width": 1000, "height": 600}, offline=True)
        tab.set_default_timeout(120_000)
        yield tab


@pytest.fixture
def show(tab):
    """Open a page. It may raise nothing, log nothing and load nothing but other reports."""
    problems = []
    listeners = {
        "pageerror": lambda error: problems.append(error.stack),
        "console": lambda message: problems.append(message.text),
        "dialog": lambda dialog: (problems.append(dialog.message), dialog.dismiss()),
        "request": lambda asked: re.match(r"file:.*\.html|data:", asked.url) or problems.append(asked.url),
    }

    def open_page(folder, view="", name="report.html"):
        assert (folder / name).stat().st_size < MAX_BYTES
        tab.goto("about:blank")
        tab.goto(f"{(folder / name).as_uri()}#{view}")
        assert problems == []
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return Output(folder / "dunnage-demo", run("demo", cwd=folder).stdout)


def picture(page):
    canvas = page.wait_for_selector(".view canvas[data-still]")
    return np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"), dtype=int)


def differ(first, second):
    return np.mean(np.abs(first - second).max(axis=2) > 20) > 0.01


def pointed_at(page, x=0.5, y=0.5):
    place = page.wait_for_selector(".view canvas[data-still]").bounding_box()
    page.mouse.move(place["x"] + x * place["width"], place["y"] + y * place["height"])
    return page.inner_text(".readout")


def drawn_vertices(page, name, time, gain=1):
    script = f"""([name, time, gain]) => {{
        const movie = new Movie({DATA}.movie, [], time), actor = movie.actors.find(own => own.name === name);
        return [...actor.items(movie.timeline.frame, {{...movie.style, gain}})[0].vertices];
    }}"""
    return np.reshape(page.evaluate(script, [name, time, gain]), (-1, 3))


def test_the_demos_results_and_the_commands_that_it_suggests(demo):
    reports = {name: Output(demo.folder / name).report for name in ("mug", "channel", "whisk")}
    assert all(report["passed"] and report["mesh"]["open_edges"] == 0 for report in reports.values())
    assert reports["channel"]["hulls"] == 3
    suggestions = [line for line in demo.stdout.split("Try next:\n")[1].splitlines() if "YOUR_" not in line]
    assert suggestions
    for line in suggestions:
        run(*shlex.split(line)[1:], cwd=demo.folder.parent)


def test_the_demo_holds_peels_and_drapes_and_keeps_edits(demo, tmp_path):
    held, peeled, draped = (Result(demo.folder / name, "", "").world for name in ("pick", "peel", "drape"))
    assert held["grasps"][0]["held"]
    assert peeled["grasps"][0]["lost_at"] > 1.5
    assert draped["health"]["state"] == "OK"
    assert (demo.folder / "scenes/drape.json").read_text() == DRAPE.read_text()
    scene = shutil.copytree(demo.folder, tmp_path / "again") / "scenes/peel.json"
    scene.write_text(scene.read_text().replace('"mass": 6.0', '"mass": 1.0'))
    reports = json.loads(run("demo", "-o", tmp_path / "again", "--json").stdout)
    assert [interaction["kind"] for interaction in reports[2]["interactions"]] == ["grasp", "envelope"]
    (edited,) = (report for report in reports if "worlds" in report and report["scene"] == str(scene))
    assert edited["worlds"][0]["grasps"][0]["held"]


def test_the_page_lists_what_is_closed_and_marks_its_place(show, tmp_path):
    page = show(collide(CHANNEL, tmp_path / "out", "--tolerance", "50mm").folder)
    before = picture(page)
    page.click("text=an opening that the tolerance bridges")
    assert not np.array_equal(picture(page), before)


def test_the_index_shows_a_report_of_each_command(demo, show):
    page = show(demo.folder, name="index.html")
    commands = set(re.findall(r"dunnage (\w+)", page.inner_text("main")))
    assert commands == {"collide", "check", "parts", "run", "envelope", "calibrate"}
    links = [link.get_attribute("href") for link in page.query_selector_all("h2 a")]
    assert len(links) == len(page.query_selector_all("iframe"))
    assert all((demo.folder / link).is_file() for link in links)
    page.frame_locator("iframe >> nth=0").locator("canvas[data-still]").wait_for()


@pytest.mark.parametrize("name", ["whisk", "mug-parts", "drape", "envelope", "calibration"])
def test_a_page_alone_has_a_view_that_orbits_and_plots_with_units(name, demo, show, tmp_path):
    shutil.copy(demo.folder / name / "report.html", tmp_path)
    page = show(tmp_path)
    before = picture(page)
    assert differ(before, np.full_like(before, 255))
    pointed_at(page)
    page.mouse.down()
    pointed_at(page, 0.7, 0.8)
    page.mouse.up()
    assert differ(picture(page), before)
    labels = page.evaluate(
        """[...document.querySelectorAll("svg")].map(plot => [...plot.querySelectorAll("text")]
               .filter(text => /\\[.+\\]$/.test(text.textContent)).length)"""
    )
    assert set(labels) == (set() if name in ("whisk", "mug-parts") else {2})


def test_errors_and_tolerances_are_those_of_a_box_round_a_box(show, tmp_path):
    mesh = write_obj(tmp_path / "cube.obj", box([0, 0, 0], [0.1, 0.1, 0.1]))
    hull = write_obj(tmp_path / "hull.obj", box([-0.003, 0, 0], [0.098, 0.1, 0.1]))
    zone = {"box": {"centre": [0, 0.05, 0.05], "size": [0.02, 0.2, 0.2]}}
    region = {"kind": "region", "region": zone, "tolerance": "1mm", "why": "it meets the wall"}
    task = write_task(tmp_path, tolerance="10mm", interactions=[region])
    run("check", mesh, hull, "--task", task, "-o", tmp_path / "out", status=1)
    page = show(tmp_path / "out", "colour=error&azimuth=180&elevation=0")
    assert pointed_at(page) == "hull 0: excess 3 mm here, of 1 mm"
    assert re.search(r"fail\s+region\s+it meets the wall", page.inner_text("table"))
    by_error = picture(page)
    page.select_option("[name=colour]", "tolerance")
    assert differ(picture(page), by_error)
    assert re.search(r"tolerance\s+1 mm\s+10 mm", page.inner_text(".legends"))
    page = show(tmp_path / "out", "colour=error&azimuth=0&elevation=0")
    assert pointed_at(page) == "mesh: missing 2 mm here, of 2.5 mm"


def test_check_keeps_the_reports_of_a_collider(demo):
    folder = demo.folder / "channel"
    assert "another output folder" in refusal("check", CHANNEL, folder, "-o", folder)


def test_a_section_opens_a_cup_and_exploding_parts_its_hulls(cup_output, show):
    page = show(cup_output.folder, "azimuth=-90&elevation=0&show=hulls")
    front = pointed_at(page).split(":")[0]
    page.select_option("[name=section]", "y")
    back = pointed_at(page).split(":")[0]
    middle = cup_output.bounds.mean(axis=0)[1]
    assert cup_output.hulls[front].vertices[:, 1].min() < middle < cup_output.hulls[back].vertices[:, 1].max()
    assert front != back
    whole = picture(page)
    page.fill("[name=explode]", "1")
    assert differ(picture(page), whole)


@pytest.mark.parametrize("name", ["mug", "plate"])
def test_choosing_an_interaction_draws_it(name, show, tmp_path):
    mesh = ROOT / "tests/data/tasks" / f"{name}.obj"
    run("collide", mesh, "--task", mesh.with_suffix(".task.json"), "--effort", 0, "-o", tmp_path)
    page = show(tmp_path)
    seen = [picture(page)]
    for row in page.query_selector_all("section:has(h2:text('Interactions')) tr"):
        row.click()
        seen.append(picture(page))
        assert differ(seen[-1], seen[-2])
    assert len(seen) == 1 + len(Output(tmp_path).report["interactions"])


def test_the_movie_is_the_run(demo, show, tmp_path):
    result = simulate(demo.folder / "scenes/peel.json", tmp_path / "peel", "--frames", 5)
    page, frame = show(result.folder), result.frame(9)
    bent, true = drawn_vertices(page, "box", 1.8), frame["box"].vertices
    shared = KDTree(bent).query(true)[0] < 1e-6
    assert shared.sum() >= 6 * 5 * 5  # the two grids meet at each quarter of a face
    thrice = drawn_vertices(page, "box", 1.8, gain=3)
    row = np.argmin(np.abs(result.trace["time"] - 1.8))
    added = np.linalg.norm(thrice - bent, axis=1).max()
    assert added == pytest.approx(2 * result.trace["box.deflection"][row], rel=0.05)

    script = f"""() => {{
        const movie = new Movie({DATA}.movie, [], 1.8), tool = movie.cupMaps[0].gripper;
        const cups = tool.places.map((_, i) => tool.cup(movie.timeline.frame, i));
        return cups.map(cup => [cup.vacuum, ...cup.sectors]);
    }}"""
    for number, (vacuum, *sectors) in enumerate(page.evaluate(script)):
        assert len(sectors) == 12
        assert -vacuum == pytest.approx(result.trace[f"tool.cup{number}.pressure"][row], abs=1)
        assert np.mean(sectors) == pytest.approx(result.trace[f"tool.cup{number}.seal"][row], abs=1e-4)

    result = simulate(
        demo.folder / "scenes/drape.json", tmp_path / "drape", "--frames", 5, *sets("duration=0.4")
    )
    page = show(result.folder)
    for name in ("sheet", "box"):
        assert drawn_vertices(page, name, 0.2) == pytest.approx(result.frame(1)[name].vertices, abs=1e-5)


def test_the_time_line_moves_the_view_and_the_cups(demo, show):
    page = show(demo.folder / "peel", "time=1.5")
    assert page.get_attribute(".cups canvas", "aria-label") == "96 of 96 sectors are sealed"
    held = picture(page)
    page.click("tr:has-text('lost')")
    lost_at = Result(demo.folder / "peel", "", "").world["grasps"][0]["lost_at"]
    assert float(page.inner_text("[name=clock]").split()[0]) == pytest.approx(lost_at, abs=0.005)
    page.click("text=Play")
    page.wait_for_function("() => document.querySelector('[name=clock]').value === '3 s'")
    assert page.get_attribute(".cups canvas", "aria-label") == "0 of 96 sectors are sealed"
    assert differ(picture(page), held)
    assert all(title in page.inner_text(".plots") for title in ("force", "torque", "slip", "step time"))


def test_a_long_run_keeps_a_peel_that_follows_many_picks(demo, show, tmp_path):
    scene = json.loads((demo.folder / "scenes/peel.json").read_text())
    tool, wait = scene["grippers"][0], 30
    down, *lift = tool["drive"]
    up = {"position": tool["position"]}
    tool["drive"] = [{**pose, "time": 0.25 * (i + 1)} for i, pose in enumerate([down, down, down, up] * wait)]
    tool["drive"] += [{**pose, "time": pose["time"] + wait} for pose in [down, *lift]]
    tool["vacuum"] = [{"time": 0.2 + 0.25 * i, "on": i % 4 == 0} for i in range(4 * wait + 1)]
    result = simulate(
        write_scene(tmp_path, **scene), tmp_path / "out", *sets("duration=40", "box.contents.mass=20")
    )
    page = show(result.folder)
    times = np.array(page.evaluate(f"[...readNumbers({DATA}.movie.times)]"))
    lost_at = result.world["grasps"][0]["lost_at"]
    assert lost_at > wait
    assert np.sum((times > lost_at - 0.2) & (times <= lost_at + 0.02)) > 8  # even frames give 3 or 4
    assert times[-1] == pytest.approx(40)


@pytest.mark.parametrize("shape", ["plane", {"box": {"size": [4, 4, 0.1]}}])
def test_a_wall_does_not_hide_the_run(shape, show, tmp_path):
    wall = {"name": "wall", "shape": shape, "position": [0.2, 0, 0], "rotation": [0, -90, 0]}
    scene = write_scene(tmp_path, duration=0.01, bodies=[wall], cartons=[{"position": [0, 0, 0]}])
    seen = picture(show(simulate(scene, tmp_path / "out").folder))
    red, _, blue = seen[seen.shape[0] // 2, seen.shape[1] // 2]
    assert red > blue + 20  # cardboard


def test_health_is_on_the_time_line(show, tmp_path):
    result = simulate(PRESSURE, tmp_path, *sets("loads[0].pressure=5e4", "loads[0].ramp=0.5"), status=1)
    page = show(tmp_path)
    health = result.world["health"]
    marks = [mark.get_attribute("title") for mark in page.query_selector_all(".events span")]
    assert {mark.split()[-1] for mark in marks} == set(health["flags"]) >= {"BEND_WARN", "BEND_FAIL"}
    assert "INVALID" in page.inner_text("header")
    assert page.inner_text("tr:has-text('BEND_FAIL') td") == page.inner_text("[name=clock]")
    assert health["fix"] in page.inner_text("main")
    picture(page)


def test_an_envelope_shows_a_direction_of_ones_own(demo, show, tmp_path):
    options = ["--direction", "10,0,-20,0,1,0", "--path", "rigid", "--rows", "0", "--json"]
    report = json.loads(run("envelope", demo.folder / "scenes/pick.json", "-o", tmp_path, *options).stdout)
    fx, _, fz, _, ty, _ = report["boundaries"]["ramp"]["points"][0]["wrench"]
    page = show(tmp_path)
    shown = re.search(r"fx (\S+) N, fz (\S+) N, ty (\S+) N m", page.inner_text("table")).groups()
    assert [float(value) for value in shown] == pytest.approx([fx, fz, ty], rel=0.01)
    assert page.input_value("[name=others]") == "projected"


def test_names_stay_text(show, tmp_path):
    mesh = write_obj(tmp_path / f"{HOSTILE}.obj", box([0, 0, 0], [0.1, 0.1, 0.1]), names=["</script><b>x"])
    collide(mesh, tmp_path / "collider", "--keep-parts", "--prompt", "push it </script><script>alert(2)//")
    run("parts", mesh, "-o", tmp_path / "parts")
    for folder in ("collider", "parts"):
        page = show(tmp_path / folder)
        assert page.inner_text("h1") == HOSTILE
        assert page.title().startswith(HOSTILE)
        assert "</script><b>x" in page.inner_text("main")
    name = "</text></svg></script><img src=x>"
    scene = write_scene(
        tmp_path, duration=0.1, bodies=[TABLE], cartons=[{"name": name, "position": [0, 0, 1]}]
    )
    page = show(simulate(scene, tmp_path / "run").folder)
    assert f"{name}: largest bending" in page.inner_text(".plots")
    assert page.query_selector("img") is None


def test_large_results_stay_under_10_mb_and_say_what_they_leave_out(show, tmp_path):
    mesh = write_obj(tmp_path / "bowl.obj", bowl(256, 100))
    run(
        "check", mesh, write_obj(tmp_path / "hull.obj", box([-0.05] * 3, [0.05] * 3)), "-o", tmp_path / "bowl"
    )
    output = Output(tmp_path / "bowl")
    page = show(output.folder)
    assert f"of the mesh's {output.report['mesh']['triangles']} triangles" in page.inner_text("main")
    assert "tolerance" not in page.inner_text("[name=colour]")  # none was asked for

    ball = {"shape": {"sphere": {"diameter": 0.02}}, "motion": "kinematic"}
    bodies = [{**ball, "name": f"{'<' * 100}{i}", "position": [i, 0, -1]} for i in range(600)]
    scene = write_scene(tmp_path, duration=0.4, bodies=bodies, grippers=[{"name": "tool", "cups": [40, 40]}])
    result = simulate(scene, tmp_path / "crowd")
    text = (result.folder / "report.html").read_text(encoding="utf-8")
    assert 5_000_000 < len(text.encode()) < MAX_BYTES
    data = json.loads(re.search(r'id="data">(.*?)</script>', text, re.DOTALL)[1])
    assert data["cut"]
    assert data["movie"]["tracks"][0]["name"] == "tool"
