"""glTF with skins, morph targets, instances and compression."""

import base64
import json
import struct

import numpy as np
import pytest
from formats import assert_solid, refused
from shapes import box

BLOCK = box((0, 0, 0), (1, 2, 3))
IS_TOP = BLOCK.vertices[:, 2:] > 0
TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]  # about z
DRACO = "KHR_draco_mesh_compression"
DRACO_BLOCK = base64.b64decode(
    "RFJBQ08CAgEBAAAAChAADwAABF9bVQoBARAB/wAAAQAJAwAAAgABAQADAzUTzSwDTsh9jCBxYUAJAQAAAAADAAAAAAAAAAAAAAAA"
    "AAAAAABAQAI="
)


class Gltf:
    """One node, with BLOCK."""

    def __init__(self):
        self.bytes = b""
        self.node, self.primitive = {"name": "block", "mesh": 0}, {}
        self.mesh = {"primitives": [self.primitive]}
        self.root = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [self.node]}
        self.root |= {"meshes": [self.mesh], "accessors": [], "bufferViews": []}
        self.attributes = {"POSITION": self.accessor(BLOCK.vertices)}
        self.primitive |= {"attributes": self.attributes, "indices": self.accessor(BLOCK.faces.ravel(), "u2")}

    def add(self, key, item):
        self.root.setdefault(key, []).append(item)
        return len(self.root[key]) - 1

    def view(self, data, **keys):
        view = {"buffer": 0, "byteOffset": len(self.bytes), "byteLength": len(data), **keys}
        self.bytes += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, kind="f4", **keys):
        """Each element has a gap after it."""
        rows = np.reshape(values, (len(values), -1)).astype("<" + kind)
        padded = np.pad(rows, [(0, 0), (0, 4 + -rows.shape[1] % 4)], constant_values=9)
        view = self.view(padded.tobytes(), byteStride=padded[0].nbytes)
        shape = {"componentType": TYPES[kind], "count": len(rows), "type": SHAPES[rows.shape[1]]}
        return self.add("accessors", {"bufferView": view, **shape, **keys})

    def write(self, folder):
        uri = "data:application/gltf-buffer;base64," + base64.b64encode(self.bytes).decode()
        (folder / "a.gltf").write_text(
            json.dumps({**self.root, "buffers": [{"uri": uri, "byteLength": len(self.bytes)}]})
        )
        return folder / "a.gltf"


@pytest.fixture
def gltf():
    return Gltf()


def add_skin(gltf, lift, kind="f4", whole=1):
    """An armature of half size holds the block and two joints. The second has risen since it was bound."""
    gltf.node |= {"skin": 0, "translation": [7, 7, 7]}
    gltf.root["nodes"] += [{"scale": [0.5] * 3, "children": [0, 2]}, {"children": [3]}]
    gltf.add("nodes", {"translation": [0, 0, 3 + lift]})
    gltf.root["scenes"] = [{"nodes": [1]}]
    binds = np.array([np.diag([2.0, 2, 2, 1])] * 2)
    binds[1, 3, 2] = -3
    gltf.add("skins", {"joints": [2, 3], "inverseBindMatrices": gltf.accessor(binds)})
    shares = np.where(IS_TOP, 0.4, 0) * [1, 0, 0, 0]  # of the second joint, which comes in a second set
    for index, weights in enumerate([[1, 0, 0, 0] - shares, shares]):
        gltf.attributes[f"JOINTS_{index}"] = gltf.accessor(np.full((len(IS_TOP), 4), index), "u1")
        gltf.attributes[f"WEIGHTS_{index}"] = gltf.accessor(
            (weights * whole).round(3), kind, normalized=whole > 1
        )


@pytest.mark.parametrize(("lift", "kind", "whole"), [(0, "f4", 1), (5, "f4", 1), (5, "u1", 255)])
def test_a_skin_follows_its_joints_and_not_its_node(lift, kind, whole, gltf, tmp_path):
    add_skin(gltf, lift, kind, whole)
    height = 3 + 0.5 * 0.4 * lift
    assert assert_solid(gltf.write(tmp_path), (0, 0, 0), (1, 2, height), 2 * height) == ["block"]


def test_morph_targets_come_before_the_skin(gltf, tmp_path):
    add_skin(gltf, 0)
    del gltf.root["skins"][0]["inverseBindMatrices"]
    gltf.root["nodes"][3] = {}
    gltf.primitive["targets"], gltf.mesh["weights"] = [{"POSITION": gltf.accessor(IS_TOP * [0, 0, 1])}], [1]
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (0.5, 1, 2), 1)


def test_a_nodes_weights_replace_its_meshs(gltf, tmp_path):
    moves = [BLOCK.vertices * [1, 0, 0], IS_TOP * [0, 0, 1]]
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(move)} for move in moves]
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (1, 2, 3), 6)
    gltf.mesh["weights"] = [1, -0.5]
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (2, 2, 2.5), 10)
    gltf.root["scenes"][0]["nodes"] += [
        gltf.add("nodes", {"mesh": 0, "weights": [0, 1], "translation": [3, 0, 0]})
    ]
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (4, 2, 4), 18)


@pytest.mark.parametrize(("kind", "top"), [("i1", 127), ("u1", 255), ("i2", 32767), ("u2", 65535)])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantized_positions(kind, top, normalized, gltf, tmp_path):
    low, step = (-3 if kind[0] == "i" else 0), top // 3
    gltf.attributes["POSITION"] = gltf.accessor((BLOCK.vertices + low) * step, kind, normalized=normalized)
    gltf.node["scale"] = [(top if normalized else 1) / step] * 3
    gltf.root["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_basisu"]
    assert_solid(gltf.write(tmp_path), [low] * 3, np.add((1, 2, 3), low), 6)


@pytest.mark.parametrize("is_target", [False, True])
def test_sparse_accessors(is_target, gltf, tmp_path):
    top = np.flatnonzero(IS_TOP)
    values = BLOCK.vertices[top] * (not is_target) + [0, 0, 1]
    indices = {"bufferView": gltf.view(top.astype("u1").tobytes()), "componentType": TYPES["u1"]}
    sparse = {
        "count": len(top),
        "indices": indices,
        "values": {"bufferView": gltf.view(values.astype("<f4").tobytes())},
    }
    if is_target:
        zeros = {"componentType": TYPES["f4"], "count": len(IS_TOP), "type": "VEC3", "sparse": sparse}
        gltf.primitive["targets"], gltf.mesh["weights"] = [{"POSITION": gltf.add("accessors", zeros)}], [1]
    else:
        gltf.root["accessors"][0]["sparse"] = sparse
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (1, 2, 4), 8)


def test_instances_lie_within_their_node(gltf, tmp_path):
    lists = {
        "TRANSLATION": [[0, 0, 0], [5, 0, 0]],
        "ROTATION": [[0, 0, 0, 1], QUARTER_TURN],
        "SCALE": [[1, 1, 1], [3, 1, 1]],
    }
    attributes = {key: gltf.accessor(values) for key, values in lists.items()}
    gltf.node |= {"scale": [0.5, 1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}
    assert assert_solid(gltf.write(tmp_path), (0, 0, 0), (2.5, 3, 3), 12) == ["block", "block_2"]


def test_a_hidden_node_is_left_out(gltf, tmp_path):
    hidden = {"mesh": 0, "scale": [2, 2, 2], "extensions": {"KHR_node_visibility": {"visible": False}}}
    gltf.node["children"] = [gltf.add("nodes", hidden)]
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (1, 2, 3), 6)


def test_strips_and_fans(gltf, tmp_path):
    gltf.attributes["POSITION"] = gltf.accessor(np.vstack([np.zeros(3), np.eye(3)]))
    gltf.primitive |= {"mode": 5, "indices": gltf.accessor([0, 2, 1, 3], "u1")}
    gltf.mesh["primitives"] += [{**gltf.primitive, "mode": 6, "indices": gltf.accessor([0, 1, 3, 2], "u4")}]
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (1, 1, 1), 1 / 6)


@pytest.mark.parametrize("padding", [b"", b"   "], ids=["none", "not counted"])
def test_a_glb_with_wrong_padding(padding, gltf, tmp_path):
    text = json.dumps({**gltf.root, "buffers": [{"byteLength": len(gltf.bytes)}]}).encode()
    text += b" " * ((1 - len(text)) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + padding
    body += struct.pack("<I4s", len(gltf.bytes), b"BIN") + gltf.bytes
    (tmp_path / "a.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    assert_solid(tmp_path / "a.glb", (0, 0, 0), (1, 2, 3), 6)


def compress(gltf):
    gltf.primitive["extensions"] = {
        DRACO: {"bufferView": gltf.view(DRACO_BLOCK), "attributes": {"POSITION": 0}}
    }
    gltf.root["extensionsRequired"] = [DRACO]
    for accessor in gltf.root["accessors"]:
        if accessor["type"] != "MAT4":
            del accessor["bufferView"]
    return gltf


def test_draco(gltf, tmp_path):
    second = {"mesh": compress(gltf).add("meshes", gltf.mesh), "translation": [2, 0, 0]}
    gltf.node["children"] = [gltf.add("nodes", second)]
    assert_solid(gltf.write(tmp_path), (0, 0, 0), (3, 2, 3), 12)


def test_draco_with_a_skin_is_read_unless_it_is_posed(gltf, tmp_path):
    add_skin(gltf, 0)
    assert_solid(compress(gltf).write(tmp_path), (0, 0, 0), (1, 2, 3), 6)
    gltf.root["nodes"][3]["translation"][2] += 1
    assert f"{DRACO} with a posed skin" in refused(gltf.write(tmp_path))


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_meshopt_compression", "ACME_solids"])
def test_an_extension_that_may_hold_the_shape_is_refused_by_name(name, gltf, tmp_path):
    gltf.root["extensionsRequired"] = [name]
    assert f"it needs {name}" in refused(gltf.write(tmp_path))


@pytest.mark.parametrize(
    ("key", "change", "part"),
    [
        ("accessors", {"count": 11}, "too few"),
        ("accessors", {"count": 7}, "index out of range"),
        ("accessors", {"type": "VEC2"}, "VEC3"),
        ("accessors", {"componentType": 5124}, "componentType"),
        ("bufferViews", {"byteOffset": 100_000}, "truncated"),
        ("skins", {"joints": [2]}, "names joint 1 of 1"),
        ("nodes", {"scale": [1, 1]}, "3 numbers"),
    ],
)
def test_a_fault_is_named(key, change, part, gltf, tmp_path):
    add_skin(gltf, 0)
    gltf.root[key][0] |= change
    assert part in refused(gltf.write(tmp_path))
