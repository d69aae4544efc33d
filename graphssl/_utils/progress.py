"""A progress line for long work, on terminals only."""

import sys
import time
from typing import Any, Self

lazy from tqdm import tqdm

PATIENCE = 2.0  # seconds before anything is shown


class Progress:
    """Counts steps, and shows them with a status once the work has proved slow."""

    def __init__(self, task: str, total: int | None = None, unit: str = " steps") -> None:
        self.task, self.total, self.unit = task, total, unit
        self.steps = 0
        self._started = time.monotonic()
        self._bar: Any = None
        self._abandoned = False

    def advance(self, steps: int = 1, status: str = "") -> None:
        if self._abandoned:  # by an interrupt, while this thread worked on
            raise KeyboardInterrupt
        self.steps += steps
        if self._bar is None:
            if time.monotonic() - self._started < PATIENCE:
                return
            self._bar = tqdm(
                desc=f"graphssl: {self.task}",
                total=self.total,
                initial=self.steps,
                unit=self.unit,
                leave=False,
                file=sys.stderr,
                disable=None,  # off unless the file is a terminal
                miniters=0,
            )
            steps = 0
        self._bar.set_postfix_str(status, refresh=False)
        self._bar.update(steps)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._abandoned = True
        if self._bar is not None:
            self._bar.close()
