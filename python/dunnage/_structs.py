"""The structs and enums of the C headers, under their C names. A test holds them to the compiler's."""

from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int64,
    c_size_t,
    c_uint32,
    c_void_p,
)
from enum import IntEnum, IntFlag

Vector = c_double * 3


class Status(IntEnum):
    OK = 0
    INVALID_INPUT = 1
    OUT_OF_MEMORY = 2
    CANCELLED = 3
    LIMIT_EXCEEDED = 4
    IO_ERROR = 5
    INTERNAL_ERROR = 6
    DEVICE_ERROR = 7


class OptionType(IntEnum):
    NUMBER = 0
    LENGTH = 1
    INTEGER = 2
    SWITCH = 3
    CHOICE = 4
    TEXT = 5


class HealthState(IntEnum):
    OK = 0
    DEGRADED = 1
    """Still running, less accurate."""
    INVALID = 2
    """Frozen at its last good state until it is reset or restored."""


class HealthFlag(IntFlag):
    NONFINITE = 1 << 0
    START_PEN = 1 << 1
    PEN_WARN = 1 << 2
    PEN_FAIL = 1 << 3
    UNCONVERGED = 1 << 4
    CONTACT_OVERFLOW = 1 << 5
    BEND_WARN = 1 << 6
    BEND_FAIL = 1 << 7
    SPIN = 1 << 8
    SPEED_FAIL = 1 << 9
    STRETCH_WARN = 1 << 10
    STRETCH_FAIL = 1 << 11


class ObjectKind(IntEnum):
    BODY = 0
    CARTON = 1
    GRIPPER = 2
    FILM = 3


class Motion(IntEnum):
    STATIC = 0
    KINEMATIC = 1
    DYNAMIC = 2


class Vacuum(IntEnum):
    OFF = 0
    ON = 1
    BLOW_OFF = 2


class LinkTiming(IntEnum):
    STAGGERED = 0
    SYNCHRONOUS = 1
    GOAL = 2


class GpuType(IntEnum):
    FLOAT64 = 0
    FLOAT32 = 1
    INT64 = 2
    INT32 = 3
    INT8 = 4


class dn_error(Structure):
    _fields_ = (("status", c_int), ("message", c_char * 1020))


class dn_run_def(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("threads", c_int),
        ("allocator", c_void_p),
        ("progress", c_void_p),
        ("progress_user", c_void_p),
        ("stop", c_void_p),
    )


class dn_mesh_def(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("vertices", c_void_p),
        ("vertex_count", c_size_t),
        ("triangles", c_void_p),
        ("triangle_count", c_size_t),
        ("triangle_parts", c_void_p),
        ("part_names", c_void_p),
        ("part_count", c_size_t),
    )


class dn_mesh_info(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("vertices", POINTER(c_double)),
        ("vertex_count", c_size_t),
        ("triangles", POINTER(c_uint32)),
        ("triangle_count", c_size_t),
        ("triangle_parts", POINTER(c_uint32)),
        ("part_names", POINTER(c_char_p)),
        ("part_count", c_size_t),
        ("low", Vector),
        ("high", Vector),
        ("open_edges", c_size_t),
    )


class dn_read_def(Structure):
    _fields_ = (("size", c_size_t), ("unit", c_double), ("up", c_int))


class dn_mesh_file_info(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("mesh", c_void_p),
        ("format", c_char_p),
        ("unit", c_double),
        ("unit_source", c_int),
        ("up", c_int),
        ("up_source", c_int),
        ("warnings", POINTER(c_char_p)),
        ("warning_count", c_size_t),
    )


class dn_hull_info(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("vertices", POINTER(c_double)),
        ("vertex_count", c_size_t),
        ("triangles", POINTER(c_uint32)),
        ("triangle_count", c_size_t),
        ("part", c_int),
        ("volume", c_double),
        ("thickened", c_double),
        ("oblong", c_bool),
        ("kind", c_int),
        ("sides", c_double * 3),
        ("position", c_double * 3),
        ("orientation", c_double * 4),
    )


class dn_output_def(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("folder", c_char_p),
        ("force", c_bool),
        ("inputs", POINTER(c_char_p)),
        ("input_count", c_size_t),
    )


class dn_file_info(Structure):
    _fields_ = (("size", c_size_t), ("name", c_char_p), ("bytes", c_void_p), ("byte_count", c_size_t))


class dn_option_info(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("type", c_int),
        ("components", c_int),
        ("choices", POINTER(c_char_p)),
        ("meaning", c_char_p),
    )


class dn_job_info(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("passed", c_bool),
        ("report", c_char_p),
        ("messages", c_char_p),
        ("collider", c_void_p),
        ("task", c_char_p),
    )


class dn_folder_def(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("path", c_char_p),
        ("command", c_char_p),
        ("names", POINTER(c_char_p)),
        ("contents", POINTER(c_char_p)),
        ("sizes", POINTER(c_size_t)),
        ("file_count", c_size_t),
        ("inputs", POINTER(c_char_p)),
        ("input_count", c_size_t),
        ("unedited", POINTER(c_char_p)),
        ("unedited_count", c_size_t),
        ("force", c_bool),
        ("keeps_earlier", c_bool),
    )


class dn_scene_info(Structure):
    _fields_ = (("size", c_size_t), ("step", c_double), ("duration", c_double), ("warnings", c_char_p))


class dn_pose(Structure):
    _fields_ = (("position", Vector), ("orientation", c_double * 4))


class dn_link(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("object", c_int),
        ("timing", c_int),
        ("pose", dn_pose),
        ("velocity", Vector),
        ("angular_velocity", Vector),
        ("centre", Vector),
        ("mobility", c_double * 36),
        ("force", Vector),
        ("torque", Vector),
        ("give", c_double),
        ("stiffness_ratio", c_double),
    )


class dn_health(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("state", c_int),
        ("worst", c_int),
        ("flags", c_uint32),
        ("flags_seen", c_uint32),
        ("first_bad_step", c_int64),
        ("object", c_int),
        ("fix", c_char_p),
        ("depth", c_double),
        ("peak_depth", c_double),
    )


class dn_object_state(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("kind", c_int),
        ("motion", c_int),
        ("pose", dn_pose),
        ("centre_of_mass", Vector),
        ("velocity", Vector),
        ("angular_velocity", Vector),
        ("angular_momentum", Vector),
        ("mass", c_double),
        ("energy", c_double),
        ("deflection", c_double),
        ("contact_force", Vector),
    )


class dn_gripper_state(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("force", Vector),
        ("torque", Vector),
        ("vacuum", c_int),
        ("manifold_vacuum", c_double),
        ("slip", c_double),
        ("cup_count", c_size_t),
        ("holding_cups", c_size_t),
    )


class dn_cup_state(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("position", Vector),
        ("extension", c_double),
        ("tilt", c_double * 2),
        ("vacuum", c_double),
        ("seal", c_double),
        ("sectors", c_double * 12),
        ("wear", c_double),
        ("slip", c_double),
        ("compression", c_double),
        ("object", c_int),
        ("holding", c_bool),
    )


class dn_grasp_state(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("held", c_bool),
        ("held_at", c_double),
        ("lost_at", c_double),
        ("released_at", c_double),
    )


class dn_film_state(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("stretch", c_double),
        ("depth", c_double),
        ("contact_count", c_size_t),
        ("iterations", c_size_t),
        ("pin_force", Vector),
        ("adhesive_area", c_double),
        ("bonded_area", c_double),
        ("wet_out", c_double),
        ("roller_load", c_double),
        ("peel_force", c_double),
    )


class dn_gpu_input(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("world_stride", c_int64),
        ("column_stride", c_int64),
        ("type", c_int),
        ("is_on_host", c_bool),
    )


class dn_episode(Structure):
    _fields_ = (
        ("pose", c_double * 4),
        ("velocity", c_double * 4),
        ("change", c_double * 4),
        ("goal", c_double * 2),
        ("distance", c_double),
        ("has_ended", c_bool),
    )


class dn_outcome(Structure):
    _fields_ = (
        ("observation", c_float * 34),
        ("reward", c_double),
        ("terminated", c_bool),
        ("is_success", c_bool),
        ("dropped", c_bool),
        ("crashed", c_bool),
    )


class dn_surface_info(Structure):
    _fields_ = (("size", c_size_t), ("vertex_count", c_size_t), ("triangle_count", c_size_t))
