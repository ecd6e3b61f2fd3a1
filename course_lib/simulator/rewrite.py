"""Turns preprocessed CUDA C++ into plain C++ that calls the simulator's runtime."""

import re
from typing import NamedTuple

from course_lib.simulator import functions, refusals
from course_lib.simulator.declarations import Function, function_at, statement_end, statement_start
from course_lib.simulator.tokens import Source
from course_lib.simulator.variables import SPACE_WORDS, rewrite_variables

_CLOCKS = {"chrono", "clock", "clock_gettime", "gettimeofday", "omp_get_wtime"}
_VECTORS_BY_WIDTH = {
    8: {"float2", "int2", "uint2", "short4", "ushort4"},
    16: {"float4", "int4", "uint4", "double2", "long2", "ulong2", "longlong2", "ulonglong2"},
}
_USES_DEVICE = re.compile(
    r"__global__|__device__|__constant__|__managed__|(cuda|cu|cublas)[A-Z]\w+"
)


class Rewritten(NamedTuple):
    text: str
    uses_device: bool


def rewrite(preprocessed: str, *, clang: bool, exports_kernels: bool = False) -> Rewritten:
    source = Source(preprocessed)
    refusals.refuse_missing_features(source)
    kernels = _rewrite_keywords(source)
    vocabulary = set(source.words)
    if exports_kernels or "cudaLaunchKernel" in vocabulary:
        names = [source.word(kernel.name) for kernel in kernels]
        for kernel, name in zip(kernels, names, strict=True):
            if names.count(name) == 1:
                functions.register_kernel(source, kernel)

    text = source.edited()
    if "namespace cudasim" in preprocessed:
        widths = sum(width for width, types in _VECTORS_BY_WIDTH.items() if types & vocabulary)
        facts = f"{int(bool(_CLOCKS & vocabulary))}, {widths}, {int(clang)}"
        text += (
            f"\nstatic bool cudasim_noted = ::cudasim::note_source({{{facts}}}, &cudasim_noted);\n"
        )
    return Rewritten(text, any(map(_USES_DEVICE.fullmatch, vocabulary)))


def _rewrite_keywords(source: Source) -> list[Function]:
    """Returns the kernels that the file defines."""
    kernels = []
    device_code = range(0)
    declared_up_to = -1
    for index, word in enumerate(source.words):
        if index <= declared_up_to:
            continue
        if word in {"__global__", "__device__"} and (function := function_at(source, index)):
            keeps_frame = _must_not_be_inlined(source, index, function)
            source.replace(index, "__attribute__((noinline))" if keeps_frame else "")
            if function.body and index not in device_code:
                device_code = (
                    function.body
                    if word == "__global__" or not _also_host(source, index)
                    else range(0)
                )
                refusals.refuse_in_device_code(source, device_code)
                functions.mark_early_returns(source, function)
                if word == "__global__":
                    functions.rewrite_kernel(source, function)
                    kernels.append(function)
        elif word in SPACE_WORDS or (
            word == "static" and index in device_code and not _has_space(source, index)
        ):
            declared_up_to = rewrite_variables(source, index)
        elif word == "__host__" or (
            word == "__noinline__" and source.word(index - 1) not in {"(", ","}
        ):
            source.replace(index, "")
        elif word in {"__launch_bounds__", "__maxnreg__"}:
            source.erase(range(index, source.closer(index + 1) + 1))
        elif word == "<" and functions.is_launch(source, index):
            functions.rewrite_launch(source, index)
    return kernels


def _must_not_be_inlined(source: Source, qualifier: int, function: Function) -> bool:
    """A launch knows a kernel by its address, and a barrier knows its callers by theirs."""
    if source.word(qualifier) == "__global__":
        return True
    head = source.words[statement_start(source, qualifier) : function.name]
    is_lambda = source.word(qualifier - 1) == "]"
    has_barrier = any(source.word(index) == "__syncthreads" for index in function.body)
    return has_barrier and not is_lambda and "always_inline" not in head


def _also_host(source: Source, index: int) -> bool:
    return "__host__" in (source.word(index - 1), source.word(index + 1))


def _has_space(source: Source, index: int) -> bool:
    return bool(SPACE_WORDS.intersection(source.words[index : statement_end(source, index)]))
