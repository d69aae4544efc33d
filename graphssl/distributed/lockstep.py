"""Run ordinary code on every band at once, stopping it wherever it needs the other bands.

Each band's code has a thread of its own, which outlives the Dask tasks that drive it. A task lets
it run up to its next request and returns that. So what the bands tell each other moves between the
workers as Dask's own data does, and what they keep to themselves never moves.
"""

import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple

from graphssl._utils.threads import on_this_thread
from graphssl.distributed.cluster import WorkerLost

DONE = "done"


class Request(NamedTuple):
    kind: str  # DONE with the code's result, or else whatever the caller answers
    value: Any


type Ask = Callable[[str, Any], Any]  # from a request's kind and value to its answer


class _Abandoned(BaseException):
    """Unwinds the code of a band whose run nobody will resume."""


class Paused:
    """One band's code, before it has started or at its last request."""

    def __init__(self, code: Callable[[Ask], Any]) -> None:
        self._requests: SimpleQueue[Request | Exception] = SimpleQueue()
        self._answers: SimpleQueue[Any] = SimpleQueue()
        self._turn = 0
        # The thread must not refer to this object, since it ends when Dask drops this object.
        arguments = code, self._requests, self._answers
        threading.Thread(target=_run, args=arguments, name="graphssl band", daemon=True).start()
        weakref.finalize(self, self._answers.put, _Abandoned)

    def resume(self, answer: Any, turn: int) -> Request:
        """Answer the last request, and wait for the next."""
        if turn != self._turn:  # Dask is working out again what a lost worker held
            raise WorkerLost
        self._turn += 1
        self._answers.put(answer)
        request = self._requests.get()
        if isinstance(request, Exception):
            raise request
        return request


def _run(code: Callable[[Ask], Any], requests: SimpleQueue[Any], answers: SimpleQueue[Any]) -> None:
    def answer() -> Any:
        if (found := answers.get()) is _Abandoned:
            raise _Abandoned
        return found

    def ask(kind: str, value: Any) -> Any:
        requests.put(Request(kind, value))
        return answer()

    with suppress(_Abandoned), on_this_thread():
        answer()  # the first turn has nothing to say but to start
        try:
            requests.put(Request(DONE, code(ask)))
        except Exception as error:
            requests.put(error)
