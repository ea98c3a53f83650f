"""Publishers and subscriptions that match any peer's QoS and are cheap for rclpy's executor.

The executor rebuilds its wait set in Python twice for every callback, which costs about a
millisecond and grows with each QoS event handler. So the default handlers are left out, and fast
streams are polled in batches.
"""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from rclpy.timer import Timer

Callback = Callable[..., Any]

_OVERTAKING = 4.0  # s; how late a resent message can arrive after a newer one


def qos(*, latched: bool = False, reliable: bool = True, depth: int = 1) -> QoSProfile:
    """Keeps the last `depth` messages."""
    return QoSProfile(
        depth=depth,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
    )


def advertise(
    node: Node, kind: type, topic: str, *, latched: bool = False, matched: Callback | None = None
) -> Publisher:
    """A reliable publisher. `matched` is called when a subscriber comes or goes."""
    events = PublisherEventCallbacks(matched=matched, use_default_callbacks=False)
    profile = qos(latched=latched, depth=1 if latched else 10)
    return node.create_publisher(kind, topic, profile, event_callbacks=events)


def steady_timer(node: Node, period: float, callback: Callable[[], object]) -> Timer:
    """A timer that runs every `period` seconds, even while simulated time stops or jumps."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Listener:
    """Hands over each message of a topic once and in order, whatever its publisher's QoS.

    No single profile does that: a latched one ignores volatile publishers, a reliable one ignores
    best-effort ones, and a best-effort one loses large messages. So there are several.

    `latched` also takes a message that was latched before the node started. `large` keeps only
    the newest message, and spends memory on best-effort readers only once a publisher needs them.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callback,
        *,
        latched: bool = False,
        large: bool = False,
    ) -> None:
        self._node, self._kind, self._topic, self._callback = node, kind, topic, callback
        self._latched, self._depth = latched, 1 if large else 10
        self._subscriptions: list[Subscription] = []
        self._seen: deque[tuple[int, int]] = deque(maxlen=100)
        self._newest = (0, 0, 0.0)
        self._best_effort = False
        self._subscribe(reliable=True, refused=self._add_best_effort if large else None)
        if not large:
            self._add_best_effort()

    def close(self) -> None:
        """Stops listening."""
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop())

    def _add_best_effort(self, _event: object = None) -> None:
        if not self._best_effort:
            self._best_effort = True
            self._subscribe(reliable=False)

    def _subscribe(self, *, reliable: bool, refused: Callback | None = None) -> None:
        receive: Callback = self._receive  # rclpy's annotation omits the second argument
        for latched in (False, True) if self._latched else (False,):
            events = SubscriptionEventCallbacks(
                incompatible_qos=None if latched else refused, use_default_callbacks=False
            )
            profile = qos(latched=latched, reliable=reliable, depth=self._depth)
            self._subscriptions.append(
                self._node.create_subscription(
                    self._kind, self._topic, receive, profile, event_callbacks=events
                )
            )

    def _receive(self, message: Any, info: dict[str, Any]) -> None:
        sent, received = info["source_timestamp"], time.monotonic()
        number = info["publication_sequence_number"] or 0  # not every DDS gives one
        last_sent, last_number, last_received = self._newest
        # The sender's clock alone cannot order messages: two publishers' clocks may differ.
        overtaken = (
            sent < last_sent and number <= last_number and received < last_received + _OVERTAKING
        )
        if (sent, number) in self._seen or overtaken:
            return
        self._seen.append((sent, number))
        self._newest = (sent, number, received)
        self._callback(message)


class _Unwatched(ReentrantCallbackGroup):
    def can_execute(self, entity: object) -> bool:
        return False


class Poller:
    """Subscriptions that never wake the executor: their messages wait for `poll`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._subscriptions: list[Subscription] = []

    def subscribe(self, kind: type, topic: str, callback: Callback, profile: QoSProfile) -> None:
        """Adds a topic. The profile's depth must cover the time between two polls."""
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        self.adopt(
            self._node.create_subscription(kind, topic, callback, profile, event_callbacks=events)
        )

    def adopt(self, subscription: Subscription) -> None:
        """Takes a subscription away from the executor."""
        subscription.callback_group = _Unwatched()
        self._subscriptions.append(subscription)

    def poll(self) -> int:
        """Runs the callbacks of the messages that are waiting, and returns their number."""
        count = 0
        for subscription in self._subscriptions:
            # Bounded, so that a flood on one topic cannot keep the node here.
            for _ in range(subscription.qos_profile.depth):
                with subscription.handle:
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken is None:
                    break
                subscription.callback(taken[0])
                count += 1
        return count

    def close(self) -> None:
        """Ends the subscriptions."""
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop())


class PolledClock:
    """The node's time. Simulators send `/clock` up to 1,000 times a second, so it is polled."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._adopt()
        node.add_post_set_parameters_callback(self._adopt)  # use_sim_time can change at any time

    def now(self) -> float:
        """Seconds. This also brings `node.get_clock()` up to date."""
        self._poller.poll()
        return float(self._node.get_clock().now().nanoseconds * 1e-9)

    def _adopt(self, _changed: object = None) -> None:
        self._poller = Poller(self._node)
        for subscription in self._node.subscriptions:
            if subscription.topic == "/clock":
                self._poller.adopt(subscription)
