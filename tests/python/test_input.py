"""The decoding of text, and the list of the files that a file names."""

import json
import os
import struct

import pytest
from batches import BOX, write
from dunnage._input import decode_text, list_inputs

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["", "a", "é", "{poignée_手_𝄞}", "a" + "手" * 5000])
def test_unicode_comes_back(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_stray_byte_is_latin_1_even_among_utf_8():
    assert decode_text("手 ".encode() + "größe é".encode("latin-1")) == "手 größe é"
    assert decode_text(b"\xe9" * 100) == "é" * 100


def test_half_a_character_of_utf_16_is_dropped():
    assert decode_text("a\ud800b\udc00c\ud800".encode("utf-16", "surrogatepass") + b"d") == "abc"


def test_a_surrogate_pair_may_lie_anywhere_in_a_long_text():
    text = "a" + "𝄞" * 5_000_000
    assert decode_text(text.encode("utf-16-le")) == text


def test_binary_data_is_not_taken_for_utf_16():
    assert decode_text(b"a\0\0\0b\0\0\0") == "a\0\0\0b\0\0\0"


def gltf(*uris):
    return json.dumps({"asset": {}, "buffers": [{"uri": uri} for uri in uris]}).encode()


def test_a_gltf_or_a_glb_names_its_buffers_whatever_its_extension(tmp_path):
    write(tmp_path / "in/a b.bin", b"1")
    text = gltf("a%20b.bin", "absent.bin", "data:;base64,AA==")
    glb = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text
    for name, data in [("m.gltf", text), ("m.glb", glb), ("m.obj", glb), ("m", text)]:
        write(tmp_path / "in" / name, data)
        assert list_inputs(f"in/{name}", []) == [("", "in/a b.bin")]


def test_a_scene_names_what_its_changes_leave_and_what_that_names(tmp_path):
    for name in ("hulls/10.obj", "hulls/2.obj", "hulls/notes.txt", "old.obj", "m.bin", "report.json"):
        write(tmp_path / name, BOX)
    write(tmp_path / "m.gltf", gltf("m.bin"))
    scene = {"bodies": [{"name": "old.obj", "shape": {"hulls": "hulls/"}}], "films": [{"mesh": "old.obj"}]}
    write(tmp_path / "scene.json", scene)
    assert list_inputs("scene.json", ["film0.mesh.file=m.gltf"]) == [
        *(("hulls/", name) for name in ("hulls/2.obj", "hulls/10.obj", "report.json")),
        *(("m.gltf", name) for name in ("m.gltf", "m.bin")),
    ]


def test_a_task_names_its_partner(tmp_path):
    cap = str(write(tmp_path / "cap.obj", BOX))
    write(tmp_path / "in/task.json", {"interactions": [{"kind": "insert", "shape": {"mesh": cap}}]})
    assert list_inputs("in/task.json", []) == [(cap, cap)]


def test_what_is_missing_malformed_or_a_pipe_is_left_to_its_reader(tmp_path):
    os.mkfifo("pipe.obj")
    write(tmp_path / "scene.json", {"films": [{"mesh": "pipe.obj"}, {"mesh": "absent.obj"}]})
    write(tmp_path / "cut.json", b'{"films": [')
    assert [list_inputs(name, []) for name in ("scene.json", "cut.json", "absent.json")] == [[], [], []]
