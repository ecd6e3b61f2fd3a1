"""The files in which the lessons' programs are recorded, each under its name."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1


def read_entries(path: Path, kind: str) -> dict[str, Any]:
    if not path.exists():
        return {}
    stored = json.loads(path.read_bytes())
    if stored["format"] != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format {stored['format']}, and this version reads {FORMAT_VERSION}"
        )
    return dict(stored[kind])


def write_entries(path: Path, kind: str, entries: Mapping[str, Any]) -> None:
    stored = {"format": FORMAT_VERSION, kind: dict(sorted(entries.items()))}
    path.write_text(json.dumps(stored, indent=1) + "\n")
