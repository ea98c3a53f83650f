"""Runs one node as a process. ROS is imported late, so that an early Ctrl-C is clean too."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from mdp_nav.errors import InvalidInput

if TYPE_CHECKING:
    from rclpy.node import Node

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def program(node_class: str) -> Callable[[], int]:
    """The `main` of a program that runs one node, given as `package.module:Class`."""
    return lambda: _run(lambda: resolve_name(node_class)())


def _run(create: Callable[[], "Node"]) -> int:
    """Spins the node that `create` makes until SIGINT or SIGTERM, and returns the exit status.

    The node's `destroy_node` is called while it can still publish: the place to stop a robot.
    InvalidInput from `create` is one line on stderr and status 2.
    """
    signals: list[int] = []
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda number, _: signals.append(number))
    # BLAS threads only spin on arrays as small as ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default a callback waits 5 ms for a busy worker each time that it needs the GIL back.
    sys.setswitchinterval(0.0002)
    try:
        _spin(create, signals)
    except InvalidInput as error:
        print(f"{os.path.basename(sys.argv[0])}: {error}", file=sys.stderr)
        return 2
    finally:
        # Under `ros2 launch`, Ctrl-C arrives twice: from the terminal and from launch.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
    return 0


def _spin(create: Callable[[], "Node"], signals: list[int]) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    from mdp_nav.ros.topics import steady_timer

    try:
        # rclpy's own handlers end the context at once, before a last message can be sent.
        rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InvalidInput(" ".join(str(error).split())) from error
    try:
        node = create()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        steady_timer(node, 0.5, lambda: None)  # Python sees a signal only once the executor wakes
        gc.freeze()  # a full collection of all that is imported would stall goals for 30 ms
        try:
            while not signals:
                executor.spin_once()
        finally:
            node.destroy_node()
    finally:
        rclpy.shutdown()
