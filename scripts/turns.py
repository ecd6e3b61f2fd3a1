"""Lets lessons run side by side, while a cell that times something has the machine to itself."""

import fcntl
from pathlib import Path


class Turns:
    """Each process makes its own, on the same folder."""

    def __init__(self, folder: Path) -> None:
        self._door, self._room = (folder / "door").open("w"), (folder / "room").open("w")

    def begin(self, *, alone: bool) -> None:
        # Whoever waits to be alone holds the door, or others would keep the room full for ever.
        fcntl.flock(self._door, fcntl.LOCK_EX)
        fcntl.flock(self._room, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        fcntl.flock(self._door, fcntl.LOCK_UN)

    def end(self) -> None:
        fcntl.flock(self._room, fcntl.LOCK_UN)

    def close(self) -> None:
        self._door.close()
        self._room.close()
