"""Moves __shared__, __device__ and __constant__ variables into the simulator's memory."""

from course_lib.simulator.declarations import declared_name, statement_end, statement_start
from course_lib.simulator.tokens import Refusal, Source

SPACE_WORDS = {"__shared__", "__device__", "__constant__", "__managed__"}


def rewrite_variables(source: Source, qualifier: int) -> int:
    """Rewrite the declaration around `qualifier`. Returns the index of its semicolon."""
    start, end = statement_start(source, qualifier), statement_end(source, qualifier)
    outer = list(source.outermost(start, end, angles=True))
    words = {source.word(index) for index in outer}
    at = source.tokens[qualifier]
    for index in outer:
        if source.word(index) in SPACE_WORDS:
            source.replace(index, "")
    is_constant = "constexpr" in words or (
        "const" in words and not words & {"*", "__constant__", "__shared__"}
    )
    if is_constant or ("const" in words and not words & {"*", "["}):
        return end  # read-only data, which kernels may read where it is
    if "template" in words or ("extern" in words and "__shared__" not in words):
        raise Refusal(at, "the simulator does not support extern or template __device__ variables")

    specifiers = SPACE_WORDS | {"static", "extern", "volatile", "const", "inline"}
    first = next((i for i in outer if source.word(i) not in specifiers), end)
    names = []
    for position, span in enumerate(source.split_at_commas(first, end)):
        named = declared_name(
            source, span, has_type=position == 0 and not _defines_type(source, span)
        )
        if named is None:
            raise Refusal(at, "this declaration names no variable", "compile-error")
        names.append(named)
        source.replace(named, f"cudasim_{named}")

    if "__shared__" in words:
        if "=" in words:
            raise Refusal(at, "a __shared__ variable cannot have an initializer", "compile-error")
        _make_typedef(source, outer, qualifier)
        references = [
            _shared_reference(source, named, dynamic="extern" in words) for named in names
        ]
    else:
        space = (
            "managed"
            if "__managed__" in words
            else "constant"
            if "__constant__" in words
            else "device"
        )
        if "static" not in words:
            source.replace(qualifier, "static")
        references = [
            f"static auto& {source.word(named)} = ::cudasim::device_variable(cudasim_{named}, "
            f'"{source.word(named)}", ::cudasim::VariableSpace::{space});'
            for named in names
        ]
    source.append(end, " ".join(references))
    return end


def _defines_type(source: Source, span: range) -> bool:
    return source.word(span.start) in {"struct", "union"} and source.word(span.start + 1) == "{"


def _make_typedef(source: Source, outer: list[int], qualifier: int) -> None:
    source.replace(qualifier, "typedef")
    for index in outer:
        if source.word(index) in {"static", "extern"}:
            source.replace(index, "")
        elif source.word(index) in {"alignas", "__attribute__"}:  # every array starts on a page
            source.erase(range(index, source.closer(index + 1) + 1))


def _shared_reference(source: Source, named: int, *, dynamic: bool) -> str:
    name, alias = source.word(named), f"cudasim_{named}"
    if dynamic:
        setup = ""
        storage = (
            f'::cudasim::dynamic_shared_storage("{name}", '
            f"sizeof(std::remove_all_extents_t<{alias}>))"
        )
    else:
        shape = f'::cudasim::shape_of<{alias}>("{name}")'
        setup = (
            "static ::cudasim::SharedDeclaration "
            f"{alias}_site{{{shape}, sizeof({alias}), nullptr}};"
        )
        storage = f"::cudasim::shared_storage({alias}_site)"
    return f"{setup} {alias}& {name} = *static_cast<{alias}*>({storage});"
