"""Records, on a GPU, the benchmark that the manual's tables and the lessons with no GPU show."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from course_lib import atomic
from course_lib.bench import suites
from course_lib.bench.measurements import RECORDING, Measurement, read_measurements, to_json
from course_lib.toolchain import selection
from scripts import publish_figures


def _save(rows: Iterable[Measurement], path: Path) -> None:
    """A later row takes the place of an earlier one that timed the same thing."""
    latest = {(r.suite, r.operation.name, r.kernel, r.shape, r.data): r for r in rows}
    text = to_json([replace(row, recorded=False) for row in latest.values()])
    atomic.write(path, f"{text}\n".encode())


def record_suites(names: Sequence[str], path: Path) -> None:
    """Saves each suite as it ends, so that an interruption or a failure loses only that one."""
    earlier, fresh = read_measurements(path), list[Measurement]()
    for name in names:
        fresh += [row for result in suites.run_suites([name], None, None) for row in result.rows]
        _save([*earlier, *fresh], path)
        print(f"{name}: saved", flush=True)
    if set(names) == set(suites.SUITES):  # only then is it known which rows no suite times any more
        _save(fresh, path)


def record(names: Sequence[str] = suites.SUITES) -> None:
    if selection.active_gpu() is None:
        raise SystemExit("A recording needs a GPU.")
    record_suites(names, RECORDING)
    publish_figures.main()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", nargs="+", choices=suites.SUITES, default=suites.SUITES)
    record(parser.parse_args().suite)


if __name__ == "__main__":
    main()
