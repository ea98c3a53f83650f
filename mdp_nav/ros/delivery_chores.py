"""Slow errands as generators, which a timer resumes, so that no callback ever blocks.

A chore yields an empty string while all is well, and what it waits for once that takes too long.
"""

import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from rclpy.client import Client

_T = TypeVar("_T")
Chore = Generator[str, None, _T]

PATIENCE = 10.0  # s


def pause(seconds: float, trouble: str = "", *, unless: Callable[[], object] = bool) -> Chore[None]:
    """Lets this much wall time pass, or less once `unless` holds."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not unless():
        yield trouble


def ask(client: Client, request: Any, trouble: str = "") -> Chore[Any]:
    """The service's answer. The request is sent again until there is one."""
    while True:
        yield from pause(PATIENCE, trouble, unless=client.service_is_ready)
        if client.service_is_ready():
            future = client.call_async(request)
            yield from pause(PATIENCE, trouble, unless=future.done)
            if future.done():
                return future.result()
            client.remove_pending_request(future)
        trouble = f"the service {client.srv_name} does not answer"
