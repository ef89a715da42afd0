"""Writes a mesh in each format, as two named instances where the format has them."""

import base64
import json
import struct
import zipfile
from pathlib import Path

import numpy as np
from command import Output, collide, refusal
from numpy.typing import ArrayLike
from shapes import Mesh

STEP = 5  # the second instance is moved this far along x
NAMES = ["left", "right"]


def joined(values: ArrayLike, separator: str = " ") -> str:
    return separator.join(map(repr, np.ravel(values).tolist()))


def read(path: Path, *options: object) -> Output:
    return collide(path, path.parent / "out", "--keep-parts", *options)


def refused(path: Path) -> str:
    return refusal("collide", path, "-o", path.parent / "out")


def assert_solid(path: Path, low: ArrayLike, high: ArrayLike, volume: float, unit: float = 1) -> list[str]:
    """All are in the file's own axes, and in `unit` metres. Returns the names of the parts."""
    report = read(path, "--up", "z").report
    bounds = np.array([report["mesh"]["low"], report["mesh"]["high"]]) / unit
    np.testing.assert_allclose(bounds, [low, high], atol=1e-5)
    np.testing.assert_allclose(report["volume"] / unit**3, volume, rtol=1e-5)
    assert report["mesh"]["open_edges"] == 0
    return sorted({hull["part"] for hull in report["hull_list"]})


def write_ply(path: Path, mesh: Mesh, encoding: str = "ascii") -> Path:
    head = (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(mesh.vertices)}\n"
        "property double x\nproperty double y\nproperty double z\nproperty uchar red\n"
        f"element face {len(mesh.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    rows = [("dddB", [*vertex, 255]) for vertex in mesh.vertices.tolist()]
    rows += [("Biii", [3, *face]) for face in mesh.faces.tolist()]
    if encoding == "ascii":
        body = "".join(" ".join(map(repr, row)) + "\n" for _, row in rows).encode()
    else:
        body = b"".join(
            struct.pack(("<" if "little" in encoding else ">") + form, *row) for form, row in rows
        )
    path.write_bytes(head.encode() + body)
    return path


def write_gltf(path: Path, mesh: Mesh) -> Path:
    points, indices = mesh.vertices.astype("<f4").tobytes(), mesh.faces.astype("<u4").tobytes()
    bounds = {"min": mesh.vertices.min(axis=0).tolist(), "max": mesh.vertices.max(axis=0).tolist()}
    uri = "data:application/octet-stream;base64," + base64.b64encode(points + indices).decode()
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"name": name, "mesh": 0, "translation": [i * STEP, 0, 0]} for i, name in enumerate(NAMES)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(mesh.vertices), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": mesh.faces.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(points)},
            {"buffer": 0, "byteOffset": len(points), "byteLength": len(indices)},
        ],
        "buffers": [{"uri": uri, "byteLength": len(points + indices)}],
    }
    path.write_text(json.dumps(document, indent=1))
    return path


def write_dae(path: Path, mesh: Mesh, asset: str) -> Path:
    nodes = "\n".join(
        f'<node id="n{i}" name="{name}"><translate>{i * STEP} 0 0</translate>'
        '<instance_geometry url="#g"/></node>'
        for i, name in enumerate(NAMES)
    )
    path.write_text(f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{asset}</asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="{mesh.vertices.size}">{joined(mesh.vertices)}</float_array>
<technique_common><accessor source="#a" count="{len(mesh.vertices)}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="{len(mesh.faces)}"><input semantic="VERTEX" source="#v" offset="0"/>
<p>{joined(mesh.faces)}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s">
{nodes}
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene>
</COLLADA>
""")
    return path


def write_fbx(path: Path, mesh: Mesh, **settings: float) -> Path:
    properties = "\n".join(
        f'  P: "{key}", ' + ('"double", "Number"' if "Unit" in key else '"int", "Integer"') + f', "",{value}'
        for key, value in settings.items()
    )
    models = "\n".join(
        f""" Model: {2 + i}, "Model::{name}", "Mesh" {{
  Version: 232
  Properties70:  {{
   P: "Lcl Translation", "Lcl Translation", "", "A",{i * STEP},0,0
  }}
 }}"""
        for i, name in enumerate(NAMES)
    )
    corners = mesh.faces ^ (0, 0, -1)  # a polygon's last index is complemented
    path.write_text(f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{
 FBXHeaderVersion: 1003
 FBXVersion: 7400
}}
GlobalSettings:  {{
 Version: 1000
 Properties70:  {{
{properties}
 }}
}}
Objects:  {{
 Geometry: 1, "Geometry::", "Mesh" {{
  Vertices: *{mesh.vertices.size} {{
   a: {joined(mesh.vertices, ",")}
  }}
  PolygonVertexIndex: *{corners.size} {{
   a: {joined(corners, ",")}
  }}
 }}
{models}
}}
Connections:  {{
 C: "OO",2,0
 C: "OO",3,0
 C: "OO",1,2
 C: "OO",1,3
}}
""")
    return path


def mesh_of_3mf(mesh: Mesh) -> str:
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in mesh.vertices.tolist())
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in mesh.faces.tolist())
    return f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"


def write_3mf(path: Path, mesh: Mesh, unit: str | None, compression: int = zipfile.ZIP_DEFLATED) -> Path:
    """The one object is called "a&b 杯"."""
    items = "".join(f'<item objectid="1" transform="1 0 0 0 1 0 0 0 1 {x} 0 0"/>' for x in (0, STEP))
    stated = f'unit="{unit}"' if unit else ""
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr(
            "_rels/.rels",
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            '<Relationship Id="r" Target="/3D/3dmodel.model" '
            'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
        )
        archive.writestr(
            "3D/3dmodel.model",
            f'<model {stated} xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources>'
            f"{' ' * 40000}"  # so that the model is unpacked in several steps
            f'<object id="1" name="a&amp;b &#x676F;" type="model">{mesh_of_3mf(mesh)}'
            f"</object></resources><build>{items}</build></model>",
        )
    return path
