"""A lifecycle node that survives a transition which its state does not allow."""

from collections.abc import Callable
from functools import partial

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode


class ManagedNode(LifecycleNode):
    """Answers such a request with failure, as rclcpp does; rclpy raises from the executor.

    A lifecycle manager sends one whenever it finds that the node has started itself.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(self._try_transition, service.callback)

    def _try_transition(
        self,
        change_state: Callable[..., ChangeState.Response],
        request: ChangeState.Request,
        response: ChangeState.Response,
    ) -> ChangeState.Response:
        try:
            return change_state(request, response)
        except RuntimeError:
            self.get_logger().warning(f"transition {request.transition.id} is not possible now")
            return ChangeState.Response(success=False)
