"""Loads the C libraries, declares their functions, and turns their statuses into exceptions."""

import sys
from ctypes import CDLL, POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any

from . import _errors
from . import _structs as c
from ._places import FOLDERS

FILE_NAMES = ("lib{}.0.dylib", "lib{}.dylib") if sys.platform == "darwin" else ("lib{}.so.0", "lib{}.so")

EXCEPTIONS: dict[int, type[_errors.Error]] = {
    c.Status.INVALID_INPUT: _errors.InputError,
    c.Status.OUT_OF_MEMORY: _errors.OutOfMemoryError,
    c.Status.CANCELLED: _errors.CancelledError,
    c.Status.LIMIT_EXCEEDED: _errors.LimitError,
    c.Status.IO_ERROR: _errors.FileError,
    c.Status.DEVICE_ERROR: _errors.DeviceError,
}

HANDLE = ARRAY = STREAM = c_void_p
RESULT = POINTER(c_void_p)
ERROR = POINTER(c.dn_error)
RUN = POINTER(c.dn_run_def)
INPUT = POINTER(c.dn_gpu_input)
RESULTS = (ARRAY, c_size_t, STREAM, ERROR)
WORLDS = (ARRAY, c_size_t)
MESH = (c_char_p, POINTER(c.dn_mesh_def))
JOB = (c_void_p, POINTER(c.dn_output_def), RUN, RESULT, ERROR)

# The result's type, then the arguments'.
CORE_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "dn_version": (c_char_p,),
    "dn_collider_create": (c_int, ARRAY, ARRAY, c_size_t, RUN, RESULT, ERROR),
    "dn_collider_destroy": (None, HANDLE),
    "dn_collider_hull_count": (c_size_t, HANDLE),
    "dn_collider_get_hull": (None, HANDLE, c_size_t, POINTER(c.dn_hull_info)),
    "dn_mesh_get_info": (None, HANDLE, POINTER(c.dn_mesh_info)),
    "dn_world_destroy": (None, HANDLE),
    "dn_world_memory_size": (c_size_t, HANDLE),
    "dn_world_step": (c_int, HANDLE),
    "dn_world_step_linked": (c_int, HANDLE, ARRAY, c_size_t, ERROR),
    "dn_world_move": (c_int, HANDLE, c_int, ARRAY, ERROR),
    "dn_world_move_position": (c_int, HANDLE, c_int, ARRAY, ERROR),
    "dn_world_set_vacuum": (c_int, HANDLE, c_int, c_int, ERROR),
    "dn_world_set_wrench": (c_int, HANDLE, c_int, ARRAY, ARRAY, ERROR),
    "dn_world_time": (c_double, HANDLE),
    "dn_world_object_count": (c_size_t, HANDLE),
    "dn_world_get_health": (None, HANDLE, POINTER(c.dn_health)),
    "dn_world_get_object": (c_bool, HANDLE, c_int, POINTER(c.dn_object_state)),
    "dn_world_get_gripper": (c_bool, HANDLE, c_int, POINTER(c.dn_gripper_state)),
    "dn_world_get_grasp": (c_bool, HANDLE, c_int, c_int, POINTER(c.dn_grasp_state)),
    "dn_world_get_film": (c_bool, HANDLE, c_int, POINTER(c.dn_film_state)),
    "dn_world_get_wet_out": (c_bool, HANDLE, c_int, ARRAY),
    "dn_world_get_film_wrench": (c_bool, HANDLE, c_int, c_int, ARRAY, ARRAY),
    "dn_world_get_deflection": (c_bool, HANDLE, c_int, c_int, c_double, c_double, POINTER(c_double)),
    "dn_world_get_frequencies": (c_size_t, HANDLE, c_int, ARRAY, c_size_t),
    "dn_world_get_surface": (c_bool, HANDLE, c_int, POINTER(c.dn_surface_info), ARRAY, ARRAY),
    "dn_world_state_size": (c_size_t, HANDLE),
    "dn_world_save": (c_int, HANDLE, ARRAY, c_size_t, ERROR),
    "dn_world_restore": (c_int, HANDLE, ARRAY, c_size_t, ERROR),
    "dn_world_reset": (None, HANDLE),
    "dn_worlds_step": (c_int, *WORLDS, c_size_t, RUN, ERROR),
    "dn_worlds_move": (c_int, *WORLDS, c_int, ARRAY, ERROR),
    "dn_worlds_move_position": (c_int, *WORLDS, c_int, ARRAY, ERROR),
    "dn_worlds_set_vacuum": (c_int, *WORLDS, c_int, ARRAY, ERROR),
    "dn_worlds_set_wrench": (c_int, *WORLDS, c_int, ARRAY, ARRAY, ERROR),
    "dn_worlds_get_time": (None, *WORLDS, ARRAY),
    "dn_worlds_get_health": (None, *WORLDS, ARRAY),
    "dn_worlds_get_object": (c_bool, *WORLDS, c_int, ARRAY),
    "dn_worlds_get_gripper": (c_bool, *WORLDS, c_int, ARRAY),
    "dn_worlds_get_grasp": (c_bool, *WORLDS, c_int, c_int, ARRAY),
    "dn_worlds_get_film": (c_bool, *WORLDS, c_int, ARRAY),
    "dn_worlds_get_cups": (c_bool, *WORLDS, c_int, c_size_t, ARRAY),
    "dn_worlds_start_episodes": (c_int, *WORLDS, ARRAY, ARRAY, ARRAY, ARRAY, ERROR),
    "dn_worlds_act": (c_int, *WORLDS, ARRAY, ARRAY, ARRAY, RUN, ERROR),
    "dn_gpu_open": (c_int, c_int, RUN, RESULT, ERROR),
    "dn_gpu_allocate": (c_int, HANDLE, c_size_t, RESULT, ERROR),
    "dn_gpu_release": (None, HANDLE, ARRAY),
    "dn_gpu_read": (c_int, HANDLE, ARRAY, ARRAY, c_size_t, STREAM, ERROR),
    "dn_gpu_write": (c_int, HANDLE, ARRAY, ARRAY, c_size_t, STREAM, ERROR),
    "dn_gpu_wait": (c_int, HANDLE, ERROR),
    "dn_gpu_order_streams": (c_int, HANDLE, STREAM, STREAM, ERROR),
    "dn_gpu_is_capturing": (c_bool, HANDLE, STREAM),
    "dn_gpu_batch_create": (c_int, HANDLE, *WORLDS, RUN, RESULT, ERROR),
    "dn_gpu_batch_destroy": (None, HANDLE),
    "dn_gpu_batch_set_worlds": (c_int, HANDLE, ARRAY, *WORLDS, RUN, STREAM, ERROR),
    "dn_gpu_batch_get_world": (c_int, HANDLE, c_size_t, RUN, STREAM, RESULT, ERROR),
    "dn_gpu_batch_step": (c_int, HANDLE, c_size_t, STREAM, ERROR),
    "dn_gpu_batch_reset": (c_int, HANDLE, INPUT, STREAM, ERROR),
    "dn_gpu_batch_move": (c_int, HANDLE, c_int, INPUT, INPUT, STREAM, ERROR),
    "dn_gpu_batch_set_vacuum": (c_int, HANDLE, c_int, INPUT, STREAM, ERROR),
    "dn_gpu_batch_set_wrench": (c_int, HANDLE, c_int, INPUT, INPUT, STREAM, ERROR),
    "dn_gpu_batch_start_episodes": (c_int, HANDLE, INPUT, INPUT, ARRAY, ARRAY, STREAM, ERROR),
    "dn_gpu_batch_act": (c_int, HANDLE, INPUT, ARRAY, ARRAY, STREAM, ERROR),
    "dn_gpu_batch_get_time": (c_int, HANDLE, ARRAY, STREAM, ERROR),
    "dn_gpu_batch_get_health": (c_int, HANDLE, *RESULTS),
    "dn_gpu_batch_get_object": (c_int, HANDLE, c_int, *RESULTS),
    "dn_gpu_batch_get_gripper": (c_int, HANDLE, c_int, *RESULTS),
    "dn_gpu_batch_get_grasp": (c_int, HANDLE, c_int, c_int, *RESULTS),
    "dn_gpu_batch_get_cups": (c_int, HANDLE, c_int, c_size_t, *RESULTS),
}

TOOLS_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "dn_options_create": (c_int, c_char_p, RESULT, ERROR),
    "dn_options_set": (c_int, HANDLE, c_char_p, c_char_p, ERROR),
    "dn_options_describe": (c_bool, HANDLE, c_size_t, POINTER(c.dn_option_info)),
    "dn_options_def": (c_void_p, HANDLE),
    "dn_options_destroy": (None, HANDLE),
    "dn_task_collide": (c_int, *MESH, *JOB),
    "dn_task_check": (c_int, *MESH, c_char_p, HANDLE, *JOB),
    "dn_parts_find": (c_int, *MESH, *JOB),
    "dn_scene_run": (c_int, c_char_p, c_char_p, *JOB),
    "dn_envelope_find": (c_int, c_char_p, c_char_p, *JOB),
    "dn_calibrate": (c_int, c_char_p, c_char_p, *JOB),
    "dn_job_partner": (c_void_p, HANDLE, c_size_t),
    "dn_job_get_file": (c_bool, HANDLE, c_size_t, POINTER(c.dn_file_info)),
    "dn_job_get_info": (None, HANDLE, POINTER(c.dn_job_info)),
    "dn_job_destroy": (None, HANDLE),
    "dn_folder_write": (c_int, POINTER(c.dn_folder_def), RUN, ERROR),
    "dn_text_decode": (c_int, c_char_p, c_size_t, ARRAY, POINTER(c_size_t), ERROR),
    "dn_list_inputs": (c_int, c_char_p, ARRAY, c_size_t, c_void_p, c_void_p, RUN, ERROR),
    "dn_read_def_init": (None, POINTER(c.dn_read_def), c_size_t),
    "dn_mesh_file_read": (c_int, c_char_p, POINTER(c.dn_read_def), RUN, RESULT, ERROR),
    "dn_mesh_file_get_info": (None, HANDLE, POINTER(c.dn_mesh_file_info)),
    "dn_mesh_file_destroy": (None, HANDLE),
    "dn_scene_file_read": (c_int, c_char_p, ARRAY, c_size_t, RUN, RESULT, ERROR),
    "dn_scene_file_destroy": (None, HANDLE),
    "dn_scene_file_save_inputs": (c_int, HANDLE, RESULT, POINTER(c_size_t), ERROR),
    "dn_scene_file_restore_inputs": (c_int, HANDLE, ARRAY, c_size_t, ERROR),
    "dn_scene_file_create_worlds": (c_int, HANDLE, ARRAY, ARRAY, c_size_t, RUN, ARRAY, ARRAY, ARRAY, ERROR),
}


def load(name: str, functions: dict[str, tuple[Any, ...]]) -> CDLL:
    paths = (folder / file_name.format(name) for folder in FOLDERS for file_name in FILE_NAMES)
    path = next((path for path in paths if path.exists()), None)
    remedy = "in a checkout, run make; otherwise install the package again"
    if path is None:
        raise ImportError(f"lib{name} is not in {FOLDERS[0]} or {FOLDERS[-1]}; {remedy}")
    try:
        library = CDLL(str(path))
        for function_name, (result, *arguments) in functions.items():
            function = getattr(library, function_name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(f"{error}; {remedy}") from error
    return library


core = load("dunnage", CORE_FUNCTIONS)
tools = load("dunnage-tools", TOOLS_FUNCTIONS)


def decode(text: bytes) -> str:
    return text.decode("utf-8", "replace")


def exception_for(error: c.dn_error) -> _errors.Error:
    return EXCEPTIONS.get(error.status, _errors.InternalError)(decode(error.message))


def call(function: Any, *arguments: object) -> None:
    """Call a function that ends with a dn_error, and raise if it fails."""
    error = c.dn_error()
    if function(*arguments, error):
        raise exception_for(error)
