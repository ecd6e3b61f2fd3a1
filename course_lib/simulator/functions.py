"""Rewrites kernels, device functions and launches."""

from course_lib.simulator.declarations import (
    Function,
    declared_name,
    statement_start,
    without_initializer,
)
from course_lib.simulator.tokens import Refusal, Source


def rewrite_kernel(source: Source, kernel: Function) -> None:
    """Make a call store its arguments and body, for `launch` to run once for each thread."""
    parameters, arguments, namings = [], [], []
    for span in source.split_at_commas(kernel.parameters.start, kernel.parameters.stop):
        span = without_initializer(source, span)
        if source.spell(span) == "void":
            continue
        parameters.append(source.spell(span))
        named = declared_name(source, span)
        name = f"cudasim_unnamed_{span.start}" if named is None else source.word(named)
        if named is None:
            source.append(_place_for_name(source, span), name)
        if any(source.word(i) == "..." for i in span):
            arguments.append(f", {name}...")
        elif any(source.word(i) == "&" for i in span):
            arguments.append(f", ::cudasim::by_reference({name})")
        else:
            arguments.append(f", {name}")
            namings.append(f'::cudasim::name_argument("{name}", {name}, 0);')

    head = range(statement_start(source, kernel.name), kernel.body.start)
    bound = next((i for i in head if source.word(i) == "__launch_bounds__"), None)
    limits = "()" if bound is None else source.spell(range(bound + 1, source.closer(bound + 1) + 1))
    source.append(
        kernel.body[0],
        f"auto cudasim_body = []({', '.join(parameters)}) __attribute__((noinline)) {{",
    )
    source.replace(
        kernel.body[-1],
        f'}}; ::cudasim::stage("{source.word(kernel.name)}", __PRETTY_FUNCTION__, '
        f"::cudasim::launch_bound{limits}, cudasim_body{''.join(arguments)}); {' '.join(namings)} "
        f"}}",
    )


def _place_for_name(source: Source, parameter: range) -> int:
    for index in source.outermost(parameter.start, parameter.stop, angles=True):
        if source.word(index) == "[":
            return index - 1
        if source.word(index) == "(" and source.word(index + 1) == "*":
            return index + 1
    return parameter[-1]


def register_kernel(source: Source, kernel: Function) -> None:
    """Record the kernel's signature, so that it can be launched by name or through void*."""
    head = source.words[statement_start(source, kernel.name) : kernel.name]
    if "template" not in head:
        registration = f"::cudasim::register_kernel(&{source.word(kernel.name)})"
        source.append(
            kernel.body[-1], f"static const bool cudasim_registered_{kernel.name} = {registration};"
        )


def mark_early_returns(source: Source, function: Function) -> None:
    """Let the runtime tell a thread that returns before a barrier from one that skips it."""
    if "constexpr" in source.words[statement_start(source, function.name) : function.name]:
        return
    first_line = source.tokens[function.body.start].line
    statement, ended = function.body.start + 1, True
    for outer in source.outermost(function.body.start + 1, function.body[-1]):
        word = source.word(outer)
        if ended and word != "else":
            statement = outer
        ended = word in {";", "{"}
        for index in range(outer, source.closer(outer) if word in {"{", "("} else outer + 1):
            if (
                source.word(index) == "return"
                and source.word(index + 1) == ";"
                and index != statement
            ):
                source.replace(
                    index,
                    f"{{ ::cudasim::leave({first_line}, {source.tokens[statement].line}); return",
                )
                source.append(index + 1, "}")


def is_launch(source: Source, index: int) -> bool:
    return source.words[index : index + 3] == ["<"] * 3 and source.word(index - 1) != "operator"


def rewrite_launch(source: Source, opener: int) -> None:
    """`kernel<<<shape>>>(arguments)` becomes `kernel(arguments), launch(shape)`."""
    at = source.tokens[opener]
    for index in source.outermost(opener + 3):
        if source.word(index) == ";":
            break
        if source.words[index : index + 4] == [">", ">", ">", "("]:
            shape = source.spell(range(opener + 3, index))
            source.erase(range(opener, index + 3))
            source.append(
                source.closer(index + 3), f", ::cudasim::launch({{{at.file}, {at.line}}}, {shape})"
            )
            return
    raise Refusal(at, "a launch must read kernel<<<blocks, threads>>>(arguments)", "compile-error")
