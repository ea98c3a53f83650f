"""A node that a script steps by hand, to watch and prod other nodes."""

import os
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rclpy.client import Client
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.publisher import Publisher

from mdp_nav.ros.topics import Callback, qos

_T = TypeVar("_T")


class Probe:
    """Callbacks run only inside `wait`. `check` is called there too, and may raise to end it."""

    def __init__(self, domain: int, *, namespace: str = "") -> None:
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        self.check: Callable[[], object] = lambda: None
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, domain_id=domain)
        self.node = rclpy.create_node(
            "probe", namespace=namespace, context=self._context, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._publishers: dict[tuple[str, bool, bool], Publisher] = {}
        self._clients: dict[str, Client] = {}

    def on(self, kind: type, topic: str, callback: Callback, *, latched: bool = False) -> None:
        """Subscribes reliably."""
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        profile = qos(latched=latched, depth=100)
        self.node.create_subscription(kind, topic, callback, profile, event_callbacks=events)

    def watch(self, kind: type, topic: str, *, latched: bool = False) -> list[Any]:
        """A list to which the topic's messages are appended."""
        messages: list[Any] = []
        self.on(kind, topic, lambda message: messages.append(message), latched=latched)
        return messages

    def publisher(
        self, kind: type, topic: str, *, latched: bool = False, reliable: bool = True
    ) -> Publisher:
        """The probe's publisher with this QoS, made on first use."""
        if (key := (topic, latched, reliable)) not in self._publishers:
            profile = qos(latched=latched, reliable=reliable, depth=1 if latched else 100)
            self._publishers[key] = self.node.create_publisher(kind, topic, profile)
        return self._publishers[key]

    def send(
        self, topic: str, message: Any, *, latched: bool = False, reliable: bool = True
    ) -> None:
        """Publishes once. Unless it is latched, the message waits for a subscriber."""
        publisher = self.publisher(type(message), topic, latched=latched, reliable=reliable)
        if not latched:
            self.wait(publisher.get_subscription_count, f"a subscriber on {topic}")
        publisher.publish(message)

    def call(self, kind: Any, service: str, **request: object) -> Any:
        """The service's answer to a request with these fields."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        self.wait(self._clients[service].service_is_ready, f"the service {service}")
        future = self._clients[service].call_async(kind.Request(**request))
        self.wait(future.done, f"an answer from {service}")
        return future.result()

    def wait(self, condition: Callable[[], _T], what: str, timeout: float = 60.0) -> _T:
        """Spins until the condition gives something true, and returns it. Raises TimeoutError."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            self.check()
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {timeout:g} s for {what}")
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def close(self) -> None:
        """Leaves the graph."""
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
