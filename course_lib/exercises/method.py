"""Whether right results were reached in the way that the task states."""

from course_lib.exercises.cases import Case, call_with
from course_lib.exercises.catalogue import code_tokens
from course_lib.exercises.evidence import Evidence
from course_lib.exercises.harness import Answer


def complaint_about(answer: Answer, trace: Evidence, case: Case) -> str | None:
    spec = answer.spec
    tokens = [t for text in (answer.source, *answer.headers.values()) for t in code_tokens(text)]
    for prefix in spec.must_use:
        if not any(token.startswith(prefix) for token in tokens):
            return f"this exercise is about {prefix}, which the answer does not use"
    library = [entry.name for entry in trace.queue if entry.kind == "library"]
    stored = trace.select(space="global", op="store")
    if spec.runs_in == "kernel" and not stored:
        return "no kernel of yours wrote them. Do the work in a kernel"
    if spec.runs_in == "program" and not (stored or library):
        return "nothing was computed on the device"
    # A trace does not see inside a library, so its work would escape every budget.
    wants_library = any(prefix.startswith("cublas") for prefix in spec.must_use)
    if library and spec.runs_in == "kernel" and (spec.budgets or spec.medals) and not wants_library:
        return f"{library[0]} did some of the work, and the task is to write the kernel"
    values = {**case.inputs, "trace": trace}
    return next(filter(None, (call_with(check, values) for check in spec.requires)), None)
