"""An input past each limit of docs/limits.md, for the tests and for bench/limits.py."""

import json
import os
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import formats
from command import CHANNEL, DUNNAGE
from scenes import DRAPE, PICK, write_scene
from shapes import bowl, box, cup, write_obj

CAP_BYTES = 2_000_000_000
MIB = 1 << 20
TRIANGLES = 10_000_000
BOX = box((0, 0, 0), (0.1, 0.1, 0.1))
SLOW_CARTONS = [{"position": [0.5 * i, 0, 0], "modes": 9} for i in range(240)]  # a minute to build
Words = list[object]


def capped(*words: object, program: object = DUNNAGE, cap: int = CAP_BYTES) -> list[str]:
    return ["/bin/sh", "-c", f'ulimit -v {cap // 1024} && exec "$@"', "sh", *map(str, [program, *words])]


def sparse(path: Path, head: bytes, size: int) -> Path:
    path.write_bytes(head)
    os.truncate(path, size)
    return path


def written(path: Path, text: str) -> Path:
    path.write_text(text)
    return path


def edited(path: Path, old: str, new: str) -> Path:
    assert old in path.read_text()
    return written(path, path.read_text().replace(old, new, 1))


def stl(folder: Path, count: int) -> Path:
    return sparse(folder / "mesh.stl", bytes(80) + struct.pack("<I", count), 84 + 50 * count)


def ply(folder: Path, faces: int, vertices: int = 3) -> Path:
    elements = f"element vertex {vertices}\nelement face {faces}"
    head = f"ply\nformat binary_little_endian 1.0\n{elements}\nend_header\n"
    return sparse(folder / "mesh.ply", head.encode(), 13 * faces + 12 * vertices)


def polygons(folder: Path, count: int) -> Path:
    """An OBJ of `count` thousand triangles, in as few bytes as can be."""
    return written(folder / "mesh.obj", "v 0 0 0\n" + ("f" + " 1" * 1002 + "\n") * count)


def comb(folder: Path, corners: int) -> Path:
    teeth = "".join(f"v {i} {1 + i % 2} 0\n" for i in range(corners - 2))
    face = " ".join(map(str, range(1, corners + 1)))
    return written(folder / "mesh.obj", f"{teeth}v {corners} 0 0\nv 0 0 0\nf {face}\n")


def gltf(folder: Path, levels: int, branches: int, leaf: dict[str, int]) -> Path:
    """Each node has the next as all of its children."""
    path = formats.write_gltf(folder / "mesh.gltf", BOX)
    nodes = [*({"children": [i] * branches} for i in range(1, levels)), leaf]
    return written(
        path, json.dumps({**json.loads(path.read_text()), "nodes": nodes, "scenes": [{"nodes": [0]}]})
    )


def dae(folder: Path) -> Path:
    return formats.write_dae(folder / "mesh.dae", BOX, "")


def nested_dae(folder: Path, levels: int) -> Path:
    path = edited(dae(folder), '<node id="n0"', "<node>" * (levels - 1) + '<node id="n0"')
    return edited(path, "</node>", "</node>" * levels)


def instanced_dae(folder: Path) -> Path:
    mesh = cup(1000)
    nodes = '<node><instance_geometry url="#g"/></node>' * (TRIANGLES // len(mesh.faces))
    return edited(
        formats.write_dae(folder / "mesh.dae", mesh, ""), "</visual_scene>", nodes + "</visual_scene>"
    )


def zip_bomb(folder: Path, mebibytes: int) -> Path:
    """One packed block is repeated, in an entry that is then marked as packed."""
    packer = zlib.compressobj(wbits=-15)
    head, block = (
        packer.compress(text) + packer.flush(zlib.Z_FULL_FLUSH) for text in (b"<model>", b" " * MIB)
    )
    path = folder / "mesh.3mf"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("3D/3dmodel.model", head + block * mebibytes + packer.flush())
    data = bytearray(path.read_bytes())
    for method in 8, data.rindex(b"PK\x01\x02") + 10:  # in the entry and in the directory
        struct.pack_into("<H", data, method, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", data, method + 14, min(mebibytes * MIB, 2**32 - 2))
    path.write_bytes(data)
    return path


def png(folder: Path, width: int, height: int) -> Path:
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    path = folder / "picture.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return path


def collide(make: Callable[[Path], Path]) -> Callable[[Path], Words]:
    return lambda folder: ["collide", make(folder)]


def with_flag(flag: str, make: Callable[[Path], object]) -> Callable[[Path], Words]:
    return lambda folder: ["collide", CHANNEL, flag, make(folder)]


def scene(*flags: object, **keys: Any) -> Callable[[Path], Words]:
    return lambda folder: ["run", write_scene(folder, **keys), *flags]


def many(
    command: str, text: str, *before: object, item: str = "{}", count: int = 15_000_000
) -> Callable[[Path], Words]:
    return lambda f: [command, *before, written(f / "many.json", text % ((item + ",") * (count - 1) + item))]


def log(make: Callable[[Path], Path]) -> Callable[[Path], Words]:
    return lambda folder: ["calibrate", PICK, make(folder / "log.csv")]


@dataclass(frozen=True)
class Case:
    name: str
    limit: int  # as the message and the manual give it
    words: Callable[[Path], Words]  # writes the input into a folder


CASES = [
    Case("mesh file", 1024, collide(lambda f: sparse(f / "mesh.obj", b"v 0 0 0\n", 1024 * MIB + 1))),
    Case("triangles of STL", TRIANGLES, collide(lambda f: stl(f, TRIANGLES + 1))),
    Case("triangles of PLY", TRIANGLES, collide(lambda f: ply(f, TRIANGLES + 1))),
    Case("triangles of OBJ polygons", TRIANGLES, collide(lambda f: polygons(f, TRIANGLES // 1000 + 1))),
    Case("triangles of DAE", TRIANGLES, collide(lambda f: edited(dae(f), 's count="', 's count="1000000'))),
    Case("triangles of DAE instances", TRIANGLES, collide(instanced_dae)),
    Case("corners of a concave polygon", 50_000, collide(lambda f: comb(f, 50_001))),
    Case("nodes of glTF, 2^60", 1_000_000, collide(lambda f: gltf(f, 60, 2, {}))),
    Case("triangles of glTF instances", TRIANGLES, collide(lambda f: gltf(f, 3, 900, {"mesh": 0}))),
    Case("nesting of glTF", 500, collide(lambda f: gltf(f, 501, 1, {"mesh": 0}))),
    Case("nesting of DAE", 500, collide(lambda f: nested_dae(f, 501))),
    Case("nesting of DAE, 100,000 deep", 500, collide(lambda f: nested_dae(f, 100_000))),
    Case("3MF that unpacks to 4 GiB", 256, collide(lambda f: zip_bomb(f, 4096))),
    Case(
        "patches",
        400_000,
        lambda f: ["collide", write_obj(f / "bowl.obj", bowl(96, 24)), "--tolerance", "0.0021%"],
    ),
    Case("task file", 64, with_flag("--task", lambda f: sparse(f / "task.json", b"{", 64 * MIB + 1))),
    Case("interactions", 1000, with_flag("--task", lambda f: write_scene(f, interactions=[{}] * 1001))),
    Case("prompt", 10_000, with_flag("--prompt", lambda _: "a" * 10_001)),
    Case("image file", 256, with_flag("--image", lambda f: sparse(f / "picture.png", b"", 256 * MIB + 1))),
    Case("side of an image", 16_384, with_flag("--image", lambda f: png(f, 16_385, 1))),
    Case("megapixels", 64, with_flag("--image", lambda f: png(f, 8001, 8000))),
    Case("scene with no end", 64, lambda _: ["run", "/dev/zero"]),
    Case("nesting of JSON", 2048, lambda f: ["run", written(f / "scene.json", "[" * 1_000_000)]),
    Case("objects", 2000, scene(cartons=[{}] * 1001, grippers=[{}] * 1000)),
    Case("loads", 100_000, scene(cartons=[{}], loads=[{}] * 100_001)),
    Case("loads in 45 MB", 100_000, many("run", '{"cartons": [{}], "loads": [%s]}')),
    Case("bodies in 45 MB", 2000, many("run", '{"bodies": [%s]}')),
    Case("pins in 45 MB", 100_000, many("run", '{"films": [{"pins": [%s]}]}')),
    Case("keyframes in 45 MB", 1_000_000, many("run", '{"grippers": [{"drive": [%s]}]}')),
    Case("cups in 45 MB", 4096, many("run", '{"grippers": [{"cups": [%s]}]}')),
    Case("interactions in 45 MB", 1000, many("collide", '{"interactions": [%s]}', CHANNEL, "--task")),
    Case(
        "lists and objects",
        4_000_000,
        many("run", '{"a": [[%s]]}', item="[" + "{}," * 14 + "{}]", count=900_000),
    ),
    Case("trace of a slow world", 1_000_000_000, scene(duration=20_000, cartons=SLOW_CARTONS)),
    Case("cells in a slow world", 50_000, scene(cartons=SLOW_CARTONS, films=[{"cells": [300, 300]}])),
    Case("cups in a slow world", 4096, scene(cartons=SLOW_CARTONS, grippers=[{"cups": [64, 65]}])),
    Case("cups of a gripper", 4096, scene(grippers=[{"cups": [64, 65]}])),
    Case("cups of a world", 100_000, scene(grippers=[{"cups": [64, 64]}] * 25)),
    Case("modes", 120_000, scene(cartons=[{"modes": 9}] * 247)),
    Case("cells of a film", 50_000, scene(films=[{"cells": [10_000, 10_000]}])),
    Case("cells of several films", 50_000, scene(films=[{"cells": [49, 49]}] * 21)),
    Case("cells of a carton", 50_000, scene(cartons=[{"solver": "vbd", "cell_size": 0.002}])),
    Case("steps", 10_000_000, scene(duration=40_001, step=0.004)),
    Case("substeps", 100_000, scene(step=1, substep=9e-6)),
    Case("frames", 100_000, lambda _: ["run", PICK, "--frames", 25_000]),
    Case("poses to write", 5_000_000, scene("--trajectory", 1e6, duration=6, grippers=[{}])),
    Case("numbers of a trace", 1_000_000_000, scene(duration=10_000, grippers=[{"cups": [32, 32]}])),
    Case("worlds", 100_000, lambda _: ["run", DRAPE, "--worlds", 100_001]),
    Case("worlds x grasps", 1_000_000, scene("--worlds", 100_000, cartons=[{}], grippers=[{}] * 11)),
    Case(
        "worlds x films",
        10_000_000,
        scene("--worlds", 100_000, films=[{"cells": [1, 1], "position": [i, 0, 0]} for i in range(11)]),
    ),
    Case("log file", 256, log(lambda path: sparse(path, b"time,x\n", 256 * MIB + 1))),
    Case("lines of a log", 2_000_000, log(lambda path: written(path, "time,x\n" + "0,0\n" * 2_000_000))),
    Case("columns of a log", 16_384, log(lambda path: written(path, "a," * 16_384 + "a\n1,2\n"))),
]
