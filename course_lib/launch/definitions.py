"""Finds the functions and device variables that preprocessed source defines.

Only names come from here. Types come from the compiler, which sees through typedefs.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from course_lib.simulator.declarations import declared_name, without_initializer
from course_lib.simulator.tokens import ATTRIBUTE_WORDS, Source

_LINE_MARKER = re.compile(r'^# \d+ "((?:[^"\\]|\\.)*)"(.*)\n', re.MULTILINE)
_TOOLKIT_QUALIFIER = re.compile(r"__attribute__\(\((global|device|host|constant|managed)\)\)")
_GRID_CONSTANT = re.compile(r"__attribute__\(\(grid_constant\)\)|__grid_constant__")
_SPACES = {"__device__", "__constant__", "__managed__"}
_NOT_NAMES = ATTRIBUTE_WORDS | {"__cluster_dims__", "noexcept", "requires"}


class Definition(NamedTuple):
    name: str  # with its namespaces
    kind: str  # "kernel", "host" or "device"
    parameters: list[tuple[str, str]]  # each one's name, if it has one, and declaration
    template: list[str] | None  # the declaration of each template parameter


class Contents(NamedTuple):
    functions: list[Definition]
    variables: list[str]
    printers: list[str]  # the functions that may lead a kernel to print


def own_text(preprocessed: str) -> tuple[str, list[str]]:
    """The text without the system's and the toolkit's headers, and the files that it is from."""
    markers = list(_LINE_MARKER.finditer(preprocessed))
    foreign = {m[1] for m in markers if {"1", "3"} <= set(m[2].split()) or m[1].startswith("<")}
    # As it is spelled, since the toolkit on PyPI has a double slash that Path would drop.
    toolkit = tuple(
        m[1].removesuffix("cuda_runtime.h") for m in markers if m[1].endswith("/cuda_runtime.h")
    )
    ends = [*(marker.start() for marker in markers[1:]), len(preprocessed)]
    own = [
        (marker[1], preprocessed[marker.start() : end])
        for marker, end in zip(markers, ends, strict=False)
        if marker[1] not in foreign and not marker[1].startswith(toolkit[:1])
    ]
    files = dict.fromkeys(re.sub(r"\\(.)", r"\1", file) for file, _ in own)
    return "".join(text for _, text in own), list(files)


def find_definitions(text: str) -> Contents:
    """Raises Refusal where a bracket is never closed."""
    source = Source(_GRID_CONSTANT.sub("", _TOOLKIT_QUALIFIER.sub(r"__\1__", text)))
    functions, variables, printing = [], [], set()
    for scope, head, body in _statements(source, range(len(source.words)), ""):
        if body is None:
            variables += [scope + name for name in _device_variables(source, head)]
            continue
        if function := _function(source, head, scope):
            functions.append(function)
        on_device = {"__global__", "__device__"} & {*source.words[head.start : head.stop]}
        if on_device and "printf" in source.words[body.start : body.stop]:
            printing.add(
                function.name if function and function.kind == "kernel" else None
            )  # None: any
    printers = [
        function.name
        for function in functions
        if printing and (function.kind == "host" or printing & {function.name, None})
    ]
    return Contents(functions, variables, printers)


def _statements(
    source: Source, span: range, scope: str
) -> Iterator[tuple[str, range, range | None]]:
    """At namespace scope: the namespace, each declaration, and its body if it is a function."""
    start = span.start
    for index in source.outermost(span.start, span.stop):
        head, words = range(start, index), source.words[start:index]
        if source.word(index) == ";":
            yield scope, head, None
            start = index + 1
        elif source.word(index) == "{":
            inside = range(index + 1, source.closer(index))
            if "namespace" in words[:2]:
                name = "".join(words[words.index("namespace") + 1 :])
                yield from _statements(source, inside, f"{scope}{name}::" if name else scope)
            elif len(words) == 2 and words[0] == "extern":
                yield from _statements(source, inside, scope)
            elif _parameter_list(source, head) is not None:
                yield scope, head, inside
            else:
                continue  # a class or an initialiser, which ends at its semicolon
            start = inside.stop + 1


def _parameter_list(source: Source, head: range) -> int | None:
    """Where it opens, if this declares a function."""
    for index in source.outermost(head.start, head.stop, angles=True):
        word = source.word(index)
        if word == "operator" or (word == "(" and source.word(index - 1) not in _NOT_NAMES):
            return index
        if word == "=":
            break
    return None


def _function(source: Source, head: range, scope: str) -> Definition | None:
    """None for what Python cannot name: members, operators, specialisations and main."""
    opener = _parameter_list(source, head)
    if opener is None or source.word(opener) != "(" or source.word(opener - 2) in {"::", "~"}:
        return None
    name = source.word(opener - 1)
    if not name.isidentifier() or name == "main":
        return None
    words = {source.word(index) for index in source.outermost(head.start, opener)}
    spans = source.split_at_commas(opener + 1, source.closer(opener))
    parameters = [_parameter(source, span) for span in spans if source.spell(span) != "void"]
    template = _template_parameters(source, head)
    if template is None and any(declaration.endswith("...") for _, declaration in parameters):
        return None
    on_device_only = "__device__" in words and "__host__" not in words
    kind = "kernel" if "__global__" in words else "device" if on_device_only else "host"
    return Definition(scope + name, kind, parameters, template)


def _parameter(source: Source, span: range) -> tuple[str, str]:
    name = declared_name(source, span)
    return "" if name is None else source.word(name), source.spell(
        without_initializer(source, span)
    )


def _template_parameters(source: Source, head: range) -> list[str] | None:
    outer = list(source.outermost(head.start, head.stop, angles=True))
    for keyword, following in zip(outer, outer[1:], strict=False):
        if source.word(keyword) == "template":
            return list(map(source.spell, source.split_at_commas(keyword + 2, following - 1)))
    return None


def _device_variables(source: Source, statement: range) -> list[str]:
    """Those that can change."""
    spans = source.split_at_commas(statement.start, statement.stop)
    if not spans or _parameter_list(source, statement) is not None:
        return []
    first = without_initializer(source, spans[0])
    outer = list(source.outermost(first.start, first.stop))
    words = {source.word(index) for index in outer}
    if not words & _SPACES or words & {"const", "constexpr", "extern", "template", "__shared__"}:
        return []
    ignored = _SPACES | {"static", "inline"}
    after_qualifiers = max(index for index in outer if source.word(index) in ignored) + 1
    spans[0] = range(after_qualifiers, spans[0].stop)
    typed = after_qualifiers == first.start + sum(source.word(i) in ignored for i in outer)
    names = [declared_name(source, span, has_type=typed and span is spans[0]) for span in spans]
    return [source.word(name) for name in names if name is not None]
