"""The vision planner, through the official client, against a scripted server on loopback."""

import base64
import io
import json
import logging
import socket
import sys
import traceback

import dunnage
import pytest
from chat_server import Answer, says, serving
from dunnage.vision import FallbackWarning, PlannerError, plan
from dunnage.vision._command import main
from PIL import Image, PngImagePlugin
from shapes import box, cup, write_obj

KEY = "sk-Zq81mVt0/Lw93+KdXp27RbNc65"
PROMPT = "push it across the table"
REST = {"interactions": [{"kind": "rest", "why": "it slides"}]}


def with_one(**interaction):
    return {"interactions": [interaction]}


def holding(diameter):
    return with_one(kind="contain", shape={"sphere": {"diameter": diameter}}, at=[0, 0, 0.03])


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def brick(tmp_path):
    return write_obj(tmp_path / "brick.obj", box((0, 0, 0), (0.2, 0.01, 0.01)))


@pytest.fixture
def ask(server, brick, monkeypatch, parts_of_brick):
    """Plans for the brick, whose views are drawn only once."""
    report, folder = parts_of_brick
    monkeypatch.setattr(dunnage, "parts", lambda _, views, **__: views.symlink_to(folder) or report)

    def asking(*answers, **options):
        server.answers += answers
        return plan(brick, PROMPT, **{"endpoint": server.url, "model": "eye", **options})

    return asking


@pytest.fixture(scope="module")
def parts_of_brick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    return dunnage.parts(write_obj(folder / "brick.obj", box((0, 0, 0), (0.2, 0.01, 0.01))), folder), folder


def test_the_model_sees_everything_repairs_its_plan_and_collide_keeps_it(server, tmp_path):
    mesh = write_obj(tmp_path / "cup.obj", cup(8).posed(scale=1000), names=["shell"])
    Image.new("RGB", (8, 8)).save(image := tmp_path / "photo.jpg")
    server.answers += [says(holding("90mm")), says(f"Sure {{!\n```json\n{json.dumps(holding('30mm'))}\n```")]
    task = plan(mesh, "drop a ball in it", images=[image], endpoint=server.url, model="eye", units="mm")

    first, second = server.requests
    assert (first["path"], first["model"]) == ("/v1/chat/completions", "eye")
    content = first["messages"][1]["content"]
    urls = [part["image_url"]["url"] for part in content if part["type"] == "image_url"]
    assert [url.split(";")[0] for url in urls] == ["data:image/png"] * 6 + ["data:image/jpeg"]
    assert Image.open(io.BytesIO(base64.b64decode(urls[-1].split(",")[1]))).tobytes() == bytes(8 * 8 * 3)
    assert '"region":"container"' in content[0]["text"] and '"name":"shell"' in content[0]["text"]
    assert "drop a ball in it" in content[-1]["text"]
    assert "the mesh cannot keep this: it overlaps" in second["messages"][-1]["content"]
    assert str(tmp_path) not in json.dumps(server.requests)

    assert (task.source, task.problem, task["units"]) == ("model", None, "mm")
    result = dunnage.collide(mesh, task=task, tolerance="10%", effort=0)
    assert result.passed and [item["kind"] for item in result.report["interactions"]] == ["contain"]


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("A lovely brick.", "no JSON object"),
        (None, "no JSON object"),
        ('{"interactions": [{"kind": "rest"', "JSON is broken"),
        ('{"interactions": ' + "[" * 5000, "no JSON object"),
        ({"interactions": []}, "a list of 1 to 64"),
        ({**REST, "units": "in"}, 'it sets "units"'),
        (with_one(kind="juggle"), r"interactions\[0\]\.kind"),
        (with_one(kind="grasp", region={"part": "spout"}), "spout"),
        (with_one(kind="contain", shape={"mesh": "brick.obj"}, at=[0, 0, 0]), "names a file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_nonsense_gets_one_repair_round(ask, server, reply, fault):
    with pytest.raises(PlannerError, match=f"even after a repair: .*{fault}"):
        ask(says(reply), says(reply), fallback=False)
    assert len(server.requests) == 2


def test_a_task_is_found_within_an_outer_object(ask):
    assert ask(says({"task": REST}), fallback=False).source == "model"


def test_a_reply_that_ran_out_of_tokens_is_called_so(ask):
    cut = Answer(json.dumps({"choices": [{"message": {"content": None}, "finish_reason": "length"}]}))
    with pytest.raises(PlannerError, match="cut off at the server's limit on tokens"):
        ask(cut, cut, fallback=False)


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (says(None, refusal="I cannot \x1b[2J help"), r'refused: "I cannot \[2J help"'),
        (Answer('{"error": {"message": "no such model"}}', 404), 'HTTP 404: "no such model"; check'),
        (Answer("<html>Bad gateway", 502), "HTTP 502"),
        (Answer("<html>Welcome"), "no chat completion"),
        (Answer(" " * 2_000_000), "over 1 MiB"),
        (Answer(" " * 2_000_000, 500), "HTTP 500"),
        (Answer("{", headers={"Content-Length": "9"}), "connection to 127.0.0.1:.* failed"),
    ],
    ids=["refusal", "404", "502", "page", "long", "long error", "cut"],
)
def test_a_failed_request_is_explained_and_not_repeated(ask, server, answer, problem):
    with pytest.raises(PlannerError, match=problem):
        ask(answer, fallback=False)
    assert len(server.requests) == 1


def test_a_trickling_server_times_out_and_the_offline_plan_is_used(ask, brick):
    with pytest.warns(FallbackWarning, match="timed out after 0.3 s"):
        task = ask(Answer(" " * 10_000, pause=0.05), timeout=0.3)
    assert task.source == "offline" and "timed out" in task["notes"][-1]
    assert task["interactions"] == plan(brick, PROMPT)["interactions"] != []


def test_a_server_that_is_down_is_explained(ask):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(PlannerError, match="check that the server is up"):
            ask(endpoint=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", fallback=False)


def test_the_environment_names_no_endpoint_and_lends_no_key(ask, server, brick, monkeypatch):
    with serving() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}\nAuthorization: {KEY}")
        assert plan(brick, PROMPT).source == "offline"
        assert ask(says(REST)).source == "model"
        assert KEY not in json.dumps(server.requests)
        assert "authorization" not in server.requests[0]["headers"].lower()
        with pytest.raises(PlannerError, match="redirects"):
            ask(Answer("", 307, {"Location": other.url}), api_key=KEY, fallback=False)
        assert other.requests == []


def assert_no_key(text):
    assert "[key]" in text and not [i for i in range(len(KEY) - 7) if KEY[i : i + 8] in text]


def test_an_echoed_key_reaches_no_log_exception_or_task(ask, server, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "openai")
    echo = json.dumps({"error": {"message": f"bad key {KEY}, or {KEY[:10]}***"}})
    with pytest.raises(PlannerError, match="HTTP 401") as caught:
        ask(Answer(echo, 401, {"X-Echo": KEY}), api_key=KEY, fallback=False)
    assert f"Bearer {KEY}" in server.requests[0]["headers"]
    assert caught.value.__context__ is None
    assert_no_key("".join(traceback.format_exception(caught.value)))
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in KEY)
    valid = says(json.dumps(REST).replace("it slides", escaped))
    valid.headers["X-Request-Id"] = KEY
    assert_no_key(json.dumps(ask(says(with_one(kind=KEY)), valid, api_key=KEY)))
    assert_no_key(caplog.text)


def test_the_command_writes_a_task_and_replaces_only_its_own(ask, server, brick, monkeypatch, capsys):
    monkeypatch.setenv("MY_KEY", KEY)
    output = brick.with_name("task.json")
    words = [str(brick), "--prompt", PROMPT, "--endpoint", server.url, "--model", "eye", "--key-variable"]
    server.answers += [says(REST), Answer(KEY, 401)]
    assert main([*words, "MY_KEY", "-o", str(output)]) == 0
    assert "planned by the model" in capsys.readouterr().out
    assert dunnage.collide(brick, task=output).report["interactions"][0]["why"] == "it slides"
    assert main([*words, "MY_KEY", "-o", str(output)]) == 0
    assert_no_key(output.read_text())
    assert_no_key(capsys.readouterr().err)
    for more, message in [
        (["MY_KEY", "-o", str(brick)], "would replace the input"),
        (["MY_KEY", "--image", str(brick)], "not a PNG or JPEG"),
        ([KEY], "give its name, not the key"),
        (["MY_KEY", f"--api-key={KEY}"], "unknown option --api-key;"),
        (["MY_KEY", "--endpoint", f"{server.url}?key={KEY}"], "a password or a query"),
        (["MY_KEY", "--endpoint", ""], "not an http or https URL"),
        (["MY_KEY", "--model", ""], "both an endpoint and a model"),
        (["MY_KEY", "--timeout", "nan"], "the timeout is nan"),
    ]:
        assert main(words + more) == 2
        error = capsys.readouterr().err
        assert message in error and KEY not in error
    assert len(server.requests) == 2


def test_only_an_endpoint_needs_the_client(ask, brick, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert plan(brick, PROMPT)["interactions"]
    with pytest.raises(dunnage.InputError, match=r"pip install 'dunnage\[vision\]'"):
        ask()


@pytest.mark.parametrize(
    ("name", "mode"), [("a.jpg", "RGB"), ("a.jpg", "CMYK"), ("a.png", "P"), ("a.png", "I;16")]
)
def test_a_picture_is_sent_upright_and_with_nothing_but_its_pixels(ask, server, tmp_path, name, mode):
    secret, exif, texts = "Harbour Street", Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x013B: secret, 0x0112: 6, 0x8825: {1: "N", 2: (52.0, 31.0, 12.0)}})
    texts.add_text("Author", secret)
    grey = (
        Image.new(mode, (16, 8), 102 * 257)
        if mode == "I;16"
        else Image.new("RGB", (16, 8), "#666").convert(mode)
    )
    grey.save(path := tmp_path / name, exif=exif, pnginfo=texts, comment=secret, xmp=secret.encode())
    path.write_bytes(path.read_bytes() + secret.encode())  # as a phone appends a video
    ask(says(REST), images=[path])

    url = server.requests[0]["messages"][1]["content"][-2]["image_url"]["url"]
    sent = base64.b64decode(url.split(",")[1])
    picture = Image.open(io.BytesIO(sent))
    assert secret.encode() not in sent and not picture.getexif()
    assert picture.size == (8, 16) and picture.getpixel((4, 4)) == pytest.approx((102,) * 3, abs=2)
