"""Gives a __host__ __device__ function both of its bodies, when __CUDA_ARCH__ makes them differ."""

from course_lib.simulator.declarations import function_at, statement_start
from course_lib.simulator.tokens import Source


def _bodies(source: Source) -> dict[tuple[str, int, str], range]:
    """By the file and line of the opening brace, and the function's name."""
    found = {}
    for index, word in enumerate(source.words):
        if word != "__host__" or not (function := function_at(source, index)) or not function.body:
            continue
        if "constexpr" not in source.words[statement_start(source, index) : function.name]:
            brace = source.tokens[function.body.start]
            found[brace.file, brace.line, source.word(function.name)] = function.body
    return found


def merge(for_device: str, for_host: str) -> str:
    """Takes one file, preprocessed with and without __CUDA_ARCH__."""
    device, host = Source(for_device), Source(for_host)
    host_bodies = _bodies(host)
    for place, body in _bodies(device).items():
        on_host = host_bodies.get(place)
        if on_host and [host.words[i] for i in on_host] != [device.words[i] for i in body]:
            device.append(body[0], "if (::cudasim::in_kernel()) {")
            device.append(body[-1], f"else {host.spell(on_host)} }}")
    return device.edited()
