"""3MF as slicers save it."""

import zipfile

import numpy as np
import pytest
from formats import assert_solid, mesh_of_3mf, read, refused, write_3mf
from shapes import Mesh, box

MM = 0.001
CUBE = box((0, 0, 0), (20, 20, 20))
PEG = box((5, 5, -10), (13, 13, 30))
SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
PRODUCTION = f'xmlns:p="{SCHEMAS}/production/2015/06" requiredextensions="p"'
OTHER = "3D/Objects/object_1.model"


def model(objects, build="", attributes=PRODUCTION):
    return (
        f'<?xml version="1.0"?>\n<model xmlns="{SCHEMAS}/core/2015/02" {attributes}>\n'
        f"<resources>{objects}</resources><build>{build}</build></model>"
    )


def solid(number, mesh=CUBE, attributes="", more=""):
    return f'<object id="{number}" {attributes}>{more}{mesh_of_3mf(mesh)}</object>'


def use(tag, number, x=0, path=None, axes="1 0 0 0 1 0 0 0 1"):
    where = f'p:path="/{path}"' if path else ""
    return f'<{tag} objectid="{number}" {where} transform="{axes} {x} 0 0"/>'


def group(number, *components):
    return f'<object id="{number}"><components>{"".join(components)}</components></object>'


def package(folder, root, others=(), name="3D/3dmodel.model"):
    link = f'<Relationship Target="/{name}" Id="r" Type="{SCHEMAS}/2013/01/3dmodel"/>'
    parts = {"_rels/.rels": f"<Relationships>{link}</Relationships>", **dict(others), name: root}
    with zipfile.ZipFile(folder / "a.3mf", "w", zipfile.ZIP_DEFLATED) as archive:
        for part, text in parts.items():
            archive.writestr(part, text)
    return folder / "a.3mf"


def test_objects_in_other_parts_have_ids_of_their_own(tmp_path):
    root = model(solid(1) + group(2, use("component", 1, 40, OTHER)), use("item", 1) + use("item", 2))
    path = package(tmp_path, root, {OTHER: model(solid(1, CUBE.posed(scale=0.5), 'name="far"'))})
    assert assert_solid(path, (0, 0, 0), (50, 20, 20), 9000, MM) == ["Object_1", "far"]


def test_an_item_may_name_a_part_that_has_its_own_unit_and_components(tmp_path):
    other = model(solid(1) + group(2, use("component", 1, 1)), use("item", 1, 99), 'unit="centimeter"')
    path = package(
        tmp_path, model("", use("item", 2, 5, "3d/A%20b.model")), {"3D/a b.model": other}, "root.model"
    )
    assert_solid(path, (15, 0, 0), (215, 200, 200), 200**3, MM)


def test_transforms_apply_from_the_inside_out(tmp_path):
    mirror, quarter_turn = "-2 0 0 0 1 0 0 0 1", "0 1 0 -1 0 0 0 0 1"
    objects = solid(1) + group(2, use("component", 1, 10, axes=mirror))
    path = package(tmp_path, model(objects, use("item", 2, 100, axes=quarter_turn)))
    assert_solid(path, (80, -30, 0), (100, 10, 20), 16000, MM)


@pytest.mark.parametrize("limit", [0, 300], ids=["every field", "some fields"])
def test_zip64(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", limit)
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)
    path = package(tmp_path, model(solid(1), use("item", 1)))
    assert b"PK\x06\x06" in path.read_bytes()
    assert_solid(path, (0, 0, 0), (20, 20, 20), 8000, MM)


def test_utf16_and_padded_numbers(tmp_path):
    text = model(solid(1), use("item", " 1 ", " +1.e1 ")).replace('x="', 'x=" ').replace('" v2', ' " v2')
    assert_solid(package(tmp_path, text.encode("utf-16")), (10, 0, 0), (30, 20, 20), 8000, MM)


def prusa(folder, key, value):
    """The peg's triangles come first, and the object has a second instance."""
    both = Mesh(np.vstack([PEG.vertices, CUBE.vertices]), np.vstack([PEG.faces, CUBE.faces + 10]))
    settings = f"""<config><object id="1"><metadata type="object" key="name" value="block"/>
    <volume firstid="0" lastid="15"><metadata type="volume" key="{key}" value="{value}"/></volume>
    <volume firstid="16" lastid="31"><metadata type="volume" key="volume_type" value="ModelPart"/></volume>
    </object></config>"""
    root = model(solid(1, both) + group(2, use("component", 1)), use("item", 1) + use("item", 2, 40))
    return package(folder, root, {"Metadata/Slic3r_PE_model.config": settings})


def bambu(folder, subtype):
    """The second part is a copy of the first, and so has its id."""
    settings = f"""<config><object id="3"><metadata key="name" value="block"/>
    <part id="1" subtype="normal_part"><metadata key="name" value="body"/></part>
    <part id="1" subtype="{subtype}"/><part id="2" subtype="modifier_part"/></object></config>"""
    components = [use("component", number, x, OTHER) for number, x in [(1, 0), (1, 40), (2, 0)]]
    others = {OTHER: model(solid(1) + solid(2, PEG)), "Metadata/model_settings.config": settings}
    return package(folder, model(group(3, *components), use("item", 3)), others)


@pytest.mark.parametrize("value", ["ParameterModifier", "SupportBlocker", "SupportEnforcer", "1"])
def test_prusaslicers_unprinted_volumes_are_left_out(value, tmp_path):
    path = prusa(tmp_path, "modifier" if value == "1" else "volume_type", value)
    assert assert_solid(path, (0, 0, 0), (60, 20, 20), 16000, MM) == ["block", "block_2"]


@pytest.mark.parametrize("subtype", ["modifier_part", "support_blocker", "support_enforcer"])
def test_bambu_studios_unprinted_parts_are_left_out(subtype, tmp_path):
    assert assert_solid(bambu(tmp_path, subtype), (0, 0, 0), (20, 20, 20), 8000, MM) == ["body"]


def test_printed_volumes_stay(tmp_path):
    assert assert_solid(bambu(tmp_path, "normal_part"), (0, 0, 0), (60, 20, 20), 16000, MM) == [
        "block",
        "body",
    ]
    assert read(prusa(tmp_path, "volume_type", "ModelPart")).report["mesh"]["high"][2] == 30 * MM


def test_supports_and_curas_modifiers_are_left_out(tmp_path):
    blocker = '<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup>'
    objects = solid(1) + solid(2, PEG, 'type="support"') + solid(3, PEG, more=blocker)
    path = package(tmp_path, model(objects, "".join(use("item", number) for number in (1, 2, 3))))
    assert_solid(path, (0, 0, 0), (20, 20, 20), 8000, MM)


def test_negative_and_unknown_volumes_are_refused_by_name(tmp_path):
    assert '"block" has a negative volume' in refused(prusa(tmp_path, "volume_type", "NegativeVolume"))
    assert '"block" has a negative volume' in refused(bambu(tmp_path, "negative_part"))
    assert 'unknown type "new_part"' in refused(bambu(tmp_path, "new_part"))


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("production/2015/06", "beamlattice/2017/02", f"needs the extension {SCHEMAS}/beamlattice"),
        ("</mesh>", "<b:beamlattice/></mesh>", "<beamlattice> is not read"),
        ("<mesh>", "<b:booleanshape/><mesh>", "<booleanshape> is not read"),
        ('<object id="1"', '<object id="1" s:meshresolution="lowres"', "slices"),
        ('objectid="1"', 'objectid="7"', "object 7"),
        ('objectid="1"', 'objectid="1" p:path="/gone.model"', "lacks its model /gone.model"),
        ("<mesh>", '<components><component objectid="1"/></components><mesh>', "loop"),
        ("</resources>", solid(1) + "</resources>", "two objects have the id 1"),
        ('v1="0"', 'v1="10"', "3D/3dmodel.model, line 3: index out of range"),
        ('x="', 'x="a', 'line 3: <vertex> has x="a'),
        (' 0 0"/></build>', '"/></build>', "12 finite numbers"),
        ("<item", "<other", "no solid mesh"),
        ("</mesh>", "</mash>", "line 3: invalid XML"),
        ("<model", '<!DOCTYPE model [<!ENTITY a "b">]><model', "DTD"),
    ],
)
def test_a_fault_is_named(old, new, part, tmp_path):
    assert part in refused(package(tmp_path, model(solid(1), use("item", 1)).replace(old, new)))


def test_a_wrong_checksum_is_refused(tmp_path):
    path = write_3mf(tmp_path / "a.3mf", CUBE, None, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b'x="20', b'x="21'))
    assert "3D/3dmodel.model cannot be unpacked" in refused(path)


def test_no_more_is_unpacked_than_the_archive_states(tmp_path):
    path = package(tmp_path, model(solid(1) + " " * 1_000_000, use("item", 1)))
    with zipfile.ZipFile(path) as archive:
        size = archive.getinfo("3D/3dmodel.model").file_size.to_bytes(4, "little")
    path.write_bytes(path.read_bytes().replace(size, (5000).to_bytes(4, "little")))
    assert "truncated XML" in refused(path)


def test_components_that_double_at_each_level_meet_the_limit(tmp_path):
    levels = "".join(group(i + 1, *[use("component", i)] * 2) for i in range(1, 60))
    assert "limit of 1000000 nodes" in refused(package(tmp_path, model(solid(1) + levels, use("item", 60))))
