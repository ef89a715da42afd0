"""The PTX, in NVIDIA's assembler, and our declarations of the driver, against NVIDIA's header."""

import ctypes
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from command import ROOT
from dunnage import _structs
from gpus import BUILD, needs_support

pytestmark = needs_support

MAX_REGISTERS = 128
# The driver sets this aside for every thread that the GPU can hold: 1.1 GB on an H100.
MAX_STACK_BYTES = 4096


def nvidia(package):
    if not find_spec("nvidia") or not find_spec(f"nvidia.{package}"):
        pytest.skip(f"nvidia-{package.replace('_', '-')}-cu12 is not installed")
    return Path(next(iter(find_spec(f"nvidia.{package}").submodule_search_locations)))


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_the_library_embeds_a_whole_program():
    ptx = (BUILD / "dunnage.ptx").read_text()
    assert ptx.encode() in (BUILD / "libdunnage.so").read_bytes()
    assert re.findall(r"\.entry (\w+)", ptx) == ["dn_step_kernel", "dn_request_kernel"]
    assert float(re.search(r"^\.version (.*)", ptx, re.MULTILINE)[1]) <= 7, "CUDA 11's driver must read it"
    assert re.findall(r"\.extern.*", ptx) == []
    # Doubles are loaded whole, and no product may be fused, so that the GPU rounds as the CPU does.
    assert ptx.count("ld.u8") < ptx.count("ld.f64") / 20
    assert not re.search(r"\b(mul|add|sub)\.f64", ptx)


def test_it_assembles_within_its_registers_and_stack(tmp_path):
    ptxas = nvidia("cuda_nvcc") / "bin" / "ptxas"
    report = run(ptxas, "-arch=sm_90", "--verbose", BUILD / "dunnage.ptx", "-o", tmp_path / "dunnage.cubin")
    registers, stacks = (
        re.findall(rf"(\d+) {what}", report) for what in ("registers", "bytes cumulative stack")
    )
    assert len(registers) == 2 and max(map(int, registers)) <= MAX_REGISTERS
    assert max(map(int, stacks)) <= MAX_STACK_BYTES


def test_the_driver_is_declared_as_in_cuda_h():
    """There a function's name may be a macro for its newest symbol, which must be the one that we load."""
    header = (ROOT / "src/sim/gpu/driver.h").read_text()
    constants = [
        f'_Static_assert((int)DN_{name} == {name}, "{name}");' for name in re.findall(r"DN_(CU\w+) =", header)
    ]
    source = """
        #include "sim/gpu/driver.h"
        #include <cuda.h>
        #define TEXT(name) #name
        #define CHECK(name, version, ...) \\
            _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned(__VA_ARGS__)), #name); \\
            _Static_assert(__builtin_strcmp(TEXT(name), #name version) == 0, #name);
        DN_DRIVER_FUNCTIONS(CHECK)
        """
    includes = [
        f"-I{folder}" for folder in (ROOT / "include", ROOT / "src", nvidia("cuda_runtime") / "include")
    ]
    assert len(constants) == 4
    run("clang", "-xc", "-fsyntax-only", *includes, "-", input=source + "\n".join(constants))


def test_a_build_without_clang_says_so_and_refuses_a_gpu(tmp_path):
    """The copy is laid out as the checkout is, so that ccache serves its files."""
    source = tmp_path / "source"
    for name in ("cmake", "include", "src"):
        shutil.copytree(ROOT / name, source / name)
    shutil.copy(ROOT / "CMakeLists.txt", source)
    options = [
        "-DDUNNAGE_TOOLS=OFF",
        "-DDUNNAGE_CLANG=/bin/false",
        f"-DCMAKE_C_COMPILER_LAUNCHER={ROOT}/scripts/cached.sh",
    ]
    assert "without GPU support" in run("cmake", "-S", source, "-B", source / "build", *options)
    run("cmake", "--build", source / "build", "--target", "dunnage")
    error = _structs.dn_error()
    library = ctypes.CDLL(source / "build/libdunnage.so")
    assert library.dn_gpu_open(0, None, ctypes.byref(ctypes.c_void_p()), ctypes.byref(error)) == error.status
    assert error.status == _structs.Status.DEVICE_ERROR and b"no GPU support; install Clang" in error.message
