"""The CUDA course's library: kernels to call, and tools to run, trace and check your own."""

import ast
import builtins
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# In a checkout the sources shadow the installed package, which holds the compiled parts.
__path__ = pkgutil.extend_path(__path__, __name__)

if TYPE_CHECKING:
    from course_lib import draw as draw
    from course_lib import gpt as gpt
    from course_lib import llama as llama
    from course_lib.arrays.accuracy import assert_accurate as assert_accurate
    from course_lib.arrays.accuracy import error_ratio as error_ratio
    from course_lib.arrays.device_array import DeviceArray as DeviceArray
    from course_lib.arrays.device_array import empty as empty
    from course_lib.arrays.device_array import to_device as to_device
    from course_lib.arrays.device_array import zeros as zeros
    from course_lib.arrays.libraries import release_memory as release_memory
    from course_lib.arrays.quantization import dequantize as dequantize
    from course_lib.arrays.quantization import quantize as quantize
    from course_lib.bench.ladder import benchmark as benchmark
    from course_lib.bench.profiles.replaying import profile as profile
    from course_lib.bench.round_trips import benchmark_host as benchmark_host
    from course_lib.bench.round_trips import benchmark_vector_add as benchmark_vector_add
    from course_lib.bench.sweeps import run_or_replay as run_or_replay
    from course_lib.errors import BackendError as BackendError
    from course_lib.errors import CaptureError as CaptureError
    from course_lib.errors import CudaError as CudaError
    from course_lib.errors import ProgramFailed as ProgramFailed
    from course_lib.exercises.answering import answer as answer
    from course_lib.exercises.own_operations import operation as operation
    from course_lib.exercises.progress import progress as progress
    from course_lib.exercises.student import check as check
    from course_lib.exercises.student import hint as hint
    from course_lib.exercises.student import solution as solution
    from course_lib.ladders.catalogue import kernels as kernels
    from course_lib.ladders.operations.attention import attention as attention
    from course_lib.ladders.operations.conv2d import conv2d as conv2d
    from course_lib.ladders.operations.cumsum import cumsum as cumsum
    from course_lib.ladders.operations.histogram import histogram as histogram
    from course_lib.ladders.operations.layer_norm import layer_norm as layer_norm
    from course_lib.ladders.operations.matmul import matmul as matmul
    from course_lib.ladders.operations.matvec import matvec as matvec
    from course_lib.ladders.operations.matvec_int4 import matvec_int4 as matvec_int4
    from course_lib.ladders.operations.matvec_int8 import matvec_int8 as matvec_int8
    from course_lib.ladders.operations.softmax import softmax as softmax
    from course_lib.ladders.operations.sum import sum as sum
    from course_lib.ladders.operations.vector_add import vector_add as vector_add
    from course_lib.launch.graphs import capture as capture
    from course_lib.launch.modules import compile as compile
    from course_lib.listings import show_source as show_source
    from course_lib.notebook.extension import load_ipython_extension as load_ipython_extension
    from course_lib.notebook.folders import use_scratch_folder as use_scratch_folder
    from course_lib.notebook.folders import use_work_folder as use_work_folder
    from course_lib.toolchain.selection import backend as backend
    from course_lib.toolchain.selection import need_hopper as need_hopper
    from course_lib.toolchain.selection import pick as pick
    from course_lib.toolchain.tools import tool as tool
    from course_lib.traces.tracing import trace as trace


def _read_exports() -> dict[str, str]:
    """Each name that is imported above, with its module."""
    tree = ast.parse(Path(__file__).read_bytes())
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {name.name: str(node.module) for node in imports for name in node.names if name.asname}


# Imported on first use: the nvcc wrapper starts often, and the build runs before NumPy exists.
_MODULE_OF = _read_exports()
__all__ = sorted(set(_MODULE_OF) - set(vars(builtins)))  # `import *` leaves Python's sum alone


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if _MODULE_OF[name] == __name__:
        return import_module(f"{__name__}.{name}")
    globals()[name] = getattr(import_module(_MODULE_OF[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_MODULE_OF)
