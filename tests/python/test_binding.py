"""The Python binding against the C headers, as the compiler sees them.

Each struct that Python lays out is compared field by field. The other public structs are only listed.
"""

import ctypes
import runpy

import pytest
from command import ROOT
from dunnage import _library, _structs, _world
from headers import Headers

HEADERS = Headers()

BOUND_STRUCTS = {name: value for name, value in vars(_structs).items() if name.startswith("dn_")}
BOUND_ENUMS = {
    "dn_status": ("DN_", _structs.Status.__members__),
    "dn_health_state": ("DN_HEALTH_", _structs.HealthState.__members__),
    "dn_health_flag": ("DN_FLAG_", _structs.HealthFlag.__members__),
    "dn_object_kind": ("DN_OBJECT_", _structs.ObjectKind.__members__),
    "dn_option_type": ("DN_OPTION_", _structs.OptionType.__members__),
    "dn_motion": ("DN_MOTION_", _structs.Motion.__members__),
    "dn_vacuum": ("DN_VACUUM_", _structs.Vacuum.__members__),
    "dn_gpu_type": ("DN_GPU_", _structs.GpuType.__members__),
    "dn_link_timing": ("DN_LINK_", _structs.LinkTiming.__members__),
    "dn_face": (
        "DN_FACE_",
        {f.replace("+", "PLUS_").replace("-", "MINUS_").upper(): i for i, f in enumerate(_world.FACES)},
    ),
}

# Python never lays these out: it states them in a scene, a task or flags, and reads them from a report.
REACHED_AS_TEXT = """
    dn_allocator dn_keyframe dn_chirp_def dn_pose_sample dn_trajectory_def dn_body_def
    dn_carton_def dn_vacuum_event dn_gripper_def dn_pin_def dn_film_def dn_load_def dn_world_def
    dn_mass_properties dn_zone_def dn_collide_def dn_grade dn_write_def
    dn_axis dn_sweep_kind dn_shape_kind dn_film_material dn_film_solver dn_zone_kind dn_up_axis
    dn_frame_source dn_board dn_carton_solver dn_contents_support
    dn_adhesive_def dn_adhesive_preset dn_adhesive_face
    dn_job_def dn_task_def dn_region_def dn_task_shape_def dn_interaction_def dn_image_def dn_parts_def
    dn_scene_run_def dn_envelope_def dn_calibration_def dn_interaction_info dn_inertia_info dn_part_info
    dn_margin_info dn_boundary_info dn_polytope_info dn_estimate_info dn_mesh_unit dn_region_kind
    dn_primitives dn_closed_info dn_hull_kind
    dn_task_shape_kind dn_interaction_kind dn_part_kind dn_load_path dn_probe_outcome dn_placing
"""


# As C_KIND numbers them. An enum is an int or an unsigned int, so a sign is not compared.
KINDS = {ctypes.c_double: 1, ctypes.c_float: 2, ctypes.c_bool: 3, ctypes.c_char: 4}
KINDS |= dict.fromkeys([ctypes.c_int, ctypes.c_uint32, ctypes.c_int64, ctypes.c_size_t], 5)
C_KIND = (
    "_Generic({}, double: 1, float: 2, _Bool: 3, char: 4, int: 5, unsigned: 5, long: 5, unsigned long: 5, "
    "long long: 5, default: 0)"
)


def kind_of(field):
    """Return 0 for a pointer or a struct."""
    return kind_of(field._type_) if issubclass(field, ctypes.Array) else KINDS.get(field, 0)


@pytest.fixture(scope="module")
def compiled():
    """Return the compiler's numbers for each bound struct, field and constant."""
    rows = {name: [f"sizeof({name})"] for name in [*BOUND_STRUCTS, *BOUND_ENUMS]}
    for name in BOUND_STRUCTS:
        for field, declared in HEADERS.fields(name).items():
            member = f"(({name} *)0)->{field}"
            kind = C_KIND.format(member + ("[0]" if "[" in declared else ""))
            rows[f"{name}.{field}"] = [f"offsetof({name}, {field})", f"sizeof({member})", kind]
    for name in BOUND_ENUMS:
        rows |= {constant: [constant] for constant in HEADERS.enums[name]}
    return HEADERS.evaluate(rows)


def test_every_struct_and_enum_of_the_headers_is_accounted_for():
    assert sorted([*HEADERS.structs, *HEADERS.enums]) == sorted(
        [*BOUND_STRUCTS, *BOUND_ENUMS, *REACHED_AS_TEXT.split()]
    )


def test_no_struct_is_laid_out_unchecked():
    own = [kind for kind in ctypes.Structure.__subclasses__() if kind.__module__.startswith("dunnage")]
    assert set(own) == set(BOUND_STRUCTS.values())
    others = [path for path in ROOT.glob("python/**/*.py") if path.name != "_structs.py"]
    assert [path for path in others if "_fields_ =" in path.read_text()] == []


@pytest.mark.parametrize("name", BOUND_STRUCTS)
def test_a_struct_is_laid_out_as_the_compiler_does(name, compiled):
    struct = BOUND_STRUCTS[name]
    assert [field for field, _ in struct._fields_] == list(HEADERS.fields(name))
    assert compiled[name] == [ctypes.sizeof(struct)]
    for field, kind in struct._fields_:
        assert compiled[f"{name}.{field}"] == [
            getattr(struct, field).offset,
            ctypes.sizeof(kind),
            kind_of(kind),
        ]


@pytest.mark.parametrize("name", BOUND_ENUMS)
def test_an_enum_has_the_compilers_values(name, compiled):
    prefix, members = BOUND_ENUMS[name]
    in_header = {constant: compiled[constant] for constant in HEADERS.enums[name]}
    assert in_header == {prefix + member: [value] for member, value in members.items()}
    assert compiled[name] == [ctypes.sizeof(ctypes.c_int)]


def passed_as(declaration):
    if "*" in declaration or "[" in declaration or "_fn " in declaration:
        return "pointer"
    plain = {"void": None, "bool": ctypes.c_bool, "double": ctypes.c_double, "size_t": ctypes.c_size_t}
    word = declaration.split()[0]
    return ctypes.c_int if word == "int" or word in HEADERS.enums else plain[word]


def test_functions_are_declared_as_in_the_headers():
    pointers = (ctypes.c_void_p, ctypes.c_char_p, ctypes._Pointer)
    for name, kinds in (_library.CORE_FUNCTIONS | _library.TOOLS_FUNCTIONS).items():
        result, arguments = HEADERS.functions[name]
        declared = [result] + ([] if arguments == "void" else arguments.split(","))
        bound = ["pointer" if kind and issubclass(kind, pointers) else kind for kind in kinds]
        assert bound == list(map(passed_as, declared)), name


def test_the_keywords_are_those_of_the_parameter_tables():
    script = runpy.run_path(ROOT / "scripts/write_options.py")
    assert script["text"]() == script["MODULE"].read_text(), '_options.py is stale; run "make docs"'
