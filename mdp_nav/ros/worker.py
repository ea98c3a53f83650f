"""A thread for slow work, whose results come back on the executor's thread."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from rclpy.node import Node
from rclpy.task import Future


class Worker:
    """Runs functions one at a time, in the order given."""

    def __init__(self, node: Node) -> None:
        self._pending: SimpleQueue[tuple[Callable[[], Any], Callable[..., object]]] = SimpleQueue()
        self._finished: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._wake = node.create_guard_condition(self._deliver)
        self._closing = threading.Lock()
        # A daemon, so that Ctrl-C does not wait for a long solve.
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """Calls `then` with the result. An exception in `work` is raised on the executor."""
        self._pending.put((work, lambda done: then(done.result())))

    def run(self, work: Callable[[], Any]) -> Future:
        """A future to await, which gives the result of `work` or raises its exception."""
        future = Future()

        def settle(done: Future) -> None:
            if error := done.exception():
                future.set_exception(error)
            else:
                future.set_result(done.result())

        self._pending.put((work, settle))
        return future

    def close(self) -> None:
        """Drops every later result. Call this once, before the node is destroyed."""
        self._closing.acquire()

    def _serve(self) -> None:
        while True:
            self._perform(*self._pending.get())

    def _perform(self, work: Callable[[], Any], then: Callable[..., object]) -> None:
        done = Future()
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)
        self._finished.put(lambda: then(done))
        with self._closing:
            self._wake.trigger()

    def _deliver(self) -> None:
        while not self._finished.empty():
            self._finished.get()()
