"""A table of the manual, with where its figures were measured."""

from collections.abc import Iterable, Sequence

from course_lib.bench.results import Benchmark


def markdown(result: Benchmark, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(heading) - 1)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in [heading, rule, *rows])
    origins = "; ".join(origin.removeprefix("recorded on ") for origin in result.origins)
    return f"\n{table}\nMeasured on {origins}.\n\n"
