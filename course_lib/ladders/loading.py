"""Which rungs can run here, and their code: from the install, or built on first use."""

from functools import cache
from typing import NamedTuple

from course_lib import paths
from course_lib._native import Library
from course_lib.arrays.dtypes import DType
from course_lib.arrays.libraries import runtime_for, runtime_path
from course_lib.errors import BackendError
from course_lib.ladders.operation import Operation
from course_lib.ladders.table import Rung
from course_lib.launch.building import Recipe
from course_lib.launch.functions import Function
from course_lib.launch.modules import Module
from course_lib.launch.signature import Signature, c_type, described_types, read_signature
from course_lib.launch.units import Unit
from course_lib.simulator.compiler import Detail
from course_lib.simulator.lean_headers import LEAN_FLAG
from course_lib.source_text import read_source
from course_lib.toolchain import selection
from course_lib.toolchain.compilers import Compiler, SimulatorCompiler, active_compiler


class LoadedRung(NamedTuple):
    runtime: Library
    entry: int
    signature: Signature


def why_unavailable(operation: Operation, rung: Rung) -> str:
    """Empty if the rung can run."""
    if rung.on_cpu:
        return ""
    gpu = selection.active_gpu()
    if gpu is None:
        return "" if rung.simulated else "it needs a GPU"
    if rung.architecture and rung.architecture != f"{gpu.architecture}a":
        gpus = "an H100 or H200" if rung.architecture == "90a" else "another GPU"
        return (
            f"it needs {gpus} (sm_{rung.architecture.removesuffix('a')}), and this {gpu.name} is "
            f"sm_{gpu.architecture}"
        )
    oldest, purpose = rung.oldest_architecture, ""
    if rung.oldest_for_bfloat16 and operation.operands[0].dtype.name == "bfloat16":
        oldest, purpose = rung.oldest_for_bfloat16, " for bfloat16"
    if gpu.architecture < oldest:
        return (
            f"it needs sm_{oldest} or later{purpose}, and this {gpu.name} is sm_{gpu.architecture}"
        )
    if rung.architecture and "hopper" not in paths.build_info().gpu_rungs:
        return "course_lib was not built for sm_90 with CUDA 12.5 or later"
    if not operation.built_at_install or rung.name in paths.build_info().gpu_rungs:
        return ""
    if rung.library:
        return "course_lib was built with a toolkit that has no cuBLAS"
    return "it is newer than the compiled library, so reinstall the course"


@cache
def is_available(operation: Operation, name: str, backend: selection.Backend) -> bool:
    return not why_unavailable(operation, operation.rungs[name])


def last_exact_rung(operation: Operation) -> str:
    exact = (rung.name for rung in reversed(operation.rungs.values()) if rung.exact)
    return next(name for name in exact if is_available(operation, name, selection.backend()))


def require_available(operation: Operation, rung: Rung) -> None:
    if reason := why_unavailable(operation, rung):
        raise BackendError(f"The {rung.name} rung is unavailable: {reason}.")


def type_flags(operands: DType, result: DType) -> tuple[str, ...]:
    """For common/element_types.cuh."""
    return f"-DINPUT_TYPE={c_type(operands)}", f"-DRESULT_TYPE={c_type(result)}"


def build_rung(operation: Operation, rung: Rung, compiler: Compiler, *flags: str) -> Function:
    """As a student's module is built."""
    if only := rung.architecture:
        flags += (f"-gencode=arch=compute_{only},code=sm_{only}",)
    if compiler.backend == "gpu":
        flags += (LEAN_FLAG,)
        # Not for every rung, as in a model: a matvec reads its weights before it waits, and a
        # caller's previous kernel may have written them.
        if only:
            flags += ("-DDEPENDENT_LAUNCH",)
    if rung.dtypes:
        flags += type_flags(operation.operands[0].dtype, operation.result.dtype)
    flags += (f"-I{rung.source.parent}", *([f"-l{rung.library}"] if rung.library else []))
    name = f"{operation.name}_{rung.name}"
    text, file_name = read_source(rung.source), f"{rung.source.stem}.cu"
    return Module(Unit(Recipe(text, file_name, compiler, flags, tuple(rung.helpers), name)))[name]


def traceable_rung(operation: Operation, name: str) -> Function:
    rung = operation.find_rung(name)
    if not rung.is_traceable:
        others = ", ".join(other.name for other in operation.rungs.values() if other.is_traceable)
        raise BackendError(f"{name} has no kernel that the simulator can run. These do: {others}.")
    return build_rung(operation.as_taken_by(name), rung, SimulatorCompiler(detail=Detail.STEPS))


@cache
def _installed_types(backend: selection.Backend) -> dict[str, str]:
    return described_types(runtime_path(backend).read_bytes())


@cache
def _built_on_first_use(operation: Operation, name: str, backend: selection.Backend) -> Function:
    """Kept, because a module's code is unloaded with it."""
    return build_rung(operation, operation.rungs[name], compiler_for(backend))


def compiler_for(backend: selection.Backend) -> Compiler:
    return active_compiler() if backend == "gpu" else SimulatorCompiler()


@cache
def load_rung(operation: Operation, name: str, backend: selection.Backend) -> LoadedRung:
    require_available(operation, operation.rungs[name])
    runtime, function = runtime_for(backend), f"{operation.name}_{name}"
    if operation.built_at_install:
        entry = runtime.address_of(f"course_entry_{function}")
        signature = read_signature(function, _installed_types(backend)[function])
    else:
        library = _built_on_first_use(operation, name, backend).unit.library
        [(symbol, signature)] = library.overloads[function]
        entry = library.address_of(symbol)
    if not signature.can_stand_for(operation.signature):
        raise TypeError(f"{signature} does not have the parameters of {operation.signature}")
    return LoadedRung(runtime, entry, signature.in_the_role_of(operation.signature))
