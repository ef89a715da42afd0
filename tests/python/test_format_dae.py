"""COLLADA as exporters write it."""

import numpy as np
import pytest
from formats import NAMES, STEP, assert_solid, joined, read, refused, write_dae
from oversize import edited
from shapes import Mesh, box

BLOCK = box((0, 0, 0), (1.5, 2, 3))
TETRAHEDRON = Mesh(np.vstack([np.zeros(3), np.eye(3)]), np.array([[0, 1, 2]]))
NUMBERS = joined(BLOCK.vertices)
VERTEX = '<input semantic="VERTEX" source="#v" offset="0"/>'


@pytest.fixture
def dae(tmp_path):
    return write_dae(tmp_path / "a.dae", BLOCK, "")


def replace_all(path, tag, new):
    """From the first such element to the last."""
    text = path.read_text()
    return edited(path, text[text.index(f"<{tag} ") : text.rindex(f"</{tag}>")] + f"</{tag}>", new)


def assert_blocks(path, height=3):
    return assert_solid(path, (0, 0, 0), (STEP + 1.5, 2, height), 6 * height)


@pytest.mark.parametrize(
    "spell",
    [
        "\r\n\t{} ".format,
        "{:+.6E}".format,
        "{:.30f}".format,
        lambda x: f"{x:.1f}".strip("0").replace(".", "0.", x == 0),
    ],
    ids=["padded", "exponent", "long", "bare point"],
)
def test_spellings_of_numbers(spell, dae):
    edited(dae, NUMBERS, " ".join(map(spell, BLOCK.vertices.ravel().tolist())))
    assert_blocks(edited(dae, f">{STEP} 0 0<", f"> {spell(STEP)} 0 0 <"))


def test_decimal_commas_draw_a_warning(dae):
    assert_blocks(edited(dae, NUMBERS, NUMBERS.replace(".", ",")))
    assert "commas" in read(dae).warnings


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "<library_geo",
            "<library_effects><float> 20 </float><color>x</color></library_effects><library_geo",
        ),
        ("<vertices", '<source id="n"><float_array count="3">-1.#IND nan</float_array></source><vertices'),
        ("<asset>", "<asset><author>R&D \x01</author><!-- it's -- <b -->"),
        ('<geometry id="g"', '<geometry id="g" name="<STL_BINARY>"'),
        ("<?xml", "\n <?xml"),
        ("</COLLADA>", "</COLLADA>\0\0 more"),
        (NUMBERS, f"<![CDATA[{NUMBERS[:8]}]]><!-- 7 -->{NUMBERS[8:]}"),
        ('id="a" count="30"', 'id="a" count=" 8 "'),
        ("<p>", "<p>\n  "),
        ("</mesh>", f'<lines count="1">{VERTEX}<p>0 1</p></lines><triangles count="0"/></mesh>'),
        ('<scene><instance_visual_scene url="#s"/></scene>', ""),
    ],
)
def test_what_leaves_the_shape_alone(old, new, dae):
    assert assert_blocks(edited(dae, old, new)) == NAMES


def test_names_in_latin_1_and_with_references(dae):
    dae.write_bytes(dae.read_bytes().replace(b"left", b"caf\xe9").replace(b"right", b"r&amp;&#x676F;&"))
    assert assert_blocks(dae) == ["café", "r&杯&"]


@pytest.mark.parametrize(
    ("tag", "lists"),
    [
        ("polylist", ["0 2 1 0 1 3 0 3 2 1 2 3"]),
        ("polygons", ["0 2 1", "0 1 3", "0 3 2", "1 2 3"]),
        ("tristrips", ["0 2 1 3", "1 3 0 2"]),
        ("trifans", ["0 2 1 3 2", "1 2 3"]),
    ],
)
def test_each_primitive_with_a_second_input(tag, lists, tmp_path):
    body = '<input semantic="NORMAL" source="#n" offset="0"/>' + VERTEX.replace('"0"', '"1"')
    body += "<vcount>3 3 3 3</vcount>" * (tag == "polylist")
    body += "".join(f"<p>99 {' 99 '.join(corners.split())}</p>" for corners in lists)
    path = replace_all(write_dae(tmp_path / "a.dae", TETRAHEDRON, ""), "triangles", f"<{tag}>{body}</{tag}>")
    assert_solid(path, (0, 0, 0), (STEP + 1, 1, 1), 2 / 6)


@pytest.mark.parametrize(
    "transform",
    [
        "<translate>9 0 0</translate><rotate>0 0 2 90</rotate><scale>2 1 1</scale>",
        "<matrix>0 -1 0 9 2 0 0 0 0 0 1 0 0 0 0 1</matrix>",
        "<lookat>9 0 0 9 0 -1 -1 0 0</lookat><scale>2 1 1</scale>",
    ],
)
def test_transforms_of_an_instanced_node(transform, dae):
    replace_all(dae, "node", f'<node>{transform}<instance_node url="#a%20b"/></node>')
    library = '<library_nodes><node id="a b" name="leaf"><instance_geometry url="#g"/></node></library_nodes>'
    assert assert_solid(edited(dae, "<scene>", library + "<scene>"), (7, 0, 0), (9, 3, 3), 18) == ["leaf"]


def source(name, values, stride=1, kind="float"):
    accessor = f'<technique_common><accessor stride="{stride}"/></technique_common>'
    return f'<source id="{name}"><{kind}_array>{values}</{kind}_array>{accessor}</source>'


def inputs(**sources):
    pairs = enumerate(sources.items())
    return "".join(f'<input semantic="{key}" source="#{name}" offset="{i}"/>' for i, (key, name) in pairs)


def add_controller(path, text):
    library = f'<library_controllers><controller id="c">{text}</controller></library_controllers>'
    path.write_text(path.read_text().replace('instance_geometry url="#g"', 'instance_controller url="#c"'))
    return edited(path, "<scene>", library + "<scene>")


def test_a_skin_follows_its_joints_and_not_its_node(dae):
    """The joint was bound at a height of 1. It shares the top with the bind shape, which holds the rest."""
    is_top = BLOCK.vertices[:, 2] > 0
    skin = f"""<skin source="#g"><bind_shape_matrix>{joined(np.diag([2, 1, 1, 1]))}</bind_shape_matrix>
    {source("j", "bone", kind="Name")}{source("w", "1 0.5")}
    {source("b", "1 0 0 0 0 1 0 0 0 0 1 -1 0 0 0 1", 16)}
    <joints>{inputs(JOINT="j", INV_BIND_MATRIX="b")}</joints>
    <vertex_weights>{inputs(JOINT="j", WEIGHT="w")}<vcount>{joined(1 + is_top)}</vcount>
    <v>{" ".join("0 1 -1 1" if top else "-1 0" for top in is_top)}</v></vertex_weights></skin>"""
    nodes = """<node><node sid="bone"/></node>
    <node id="rig"><translate>0 0 1</translate><node sid="bone"><translate>0 0 2</translate></node></node>
    <node><scale>9 9 9</scale>
    <instance_controller url="#c"><skeleton>#rig</skeleton></instance_controller></node>"""
    assert_solid(add_controller(replace_all(dae, "node", nodes), skin), (0, 0, 0), (3, 2, 4), 24)


@pytest.mark.parametrize(("method", "scale"), [("NORMALIZED", (1, 1, 3)), ("RELATIVE", (0, 0, 2))])
def test_a_morph_takes_its_weights(method, scale, dae):
    mesh = f"{source('t', joined(BLOCK.vertices * scale), 3)}<vertices>{inputs(POSITION='t')}</vertices>"
    edited(dae, "</geometry>", f'</geometry><geometry id="tall"><mesh>{mesh}</mesh></geometry>')
    morph = f"""<morph source="#g" method="{method}">{source("m", "tall", kind="IDREF")}{source("w", "0.25")}
    <targets>{inputs(MORPH_TARGET="m", MORPH_WEIGHT="w")}</targets></morph>"""
    assert_blocks(add_controller(dae, morph), 4.5)


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ('stride="3"', 'stride="4"', '"p" has fewer numbers'),
        (NUMBERS, NUMBERS[4:], '"p" has fewer numbers'),
        (NUMBERS, "x" + NUMBERS, 'line 5: a value is "x0.0"'),
        (NUMBERS, NUMBERS.replace("1.5", "1,500"), "decimal point"),
        (NUMBERS, NUMBERS.replace("1.5", "NaN"), "non-finite"),
        ("<p>", "<p>0 x ", 'line 11: <p> has "x"'),
        ("<p>", "<p>0 1 10 ", "vertex 10 of 10"),
        ("<p>", "<p>0 ", "49 corners"),
        (f"<p>{joined(BLOCK.faces)}</p>", "", "promises 16 faces, 0 present"),
        ("</mesh>", f"<polygons>{VERTEX}<ph/></polygons></mesh>", "holes"),
        ('url="#g"', 'url="other.dae#g"', '"other.dae#g", which is not in this file'),
        ("</node>", '<instance_node url="#n0"/></node>', "loop"),
        ("<translate>0 0 0", "<translate>0 0", "has 2 numbers"),
        ("</mesh>", "<vertices/></mesh>", "several <vertices>"),
        ("</mesh>", "", "line 12: invalid XML"),
    ],
)
def test_a_fault_is_named(old, new, part, dae):
    assert part in refused(edited(dae, old, new))
