"""The `mdp_nav` node: a managed shell around `Navigator`."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from std_srvs.srv import Empty, Trigger

from mdp_nav.decision import Decision, Status
from mdp_nav.errors import InvalidInput
from mdp_nav.jobs import Result
from mdp_nav.navigator import Navigator
from mdp_nav.params import Params
from mdp_nav.params.files import NODE_NAME
from mdp_nav.ros.conversions import header_message
from mdp_nav.ros.displays import Displays
from mdp_nav.ros.feeds import Feeds
from mdp_nav.ros.managed import ManagedNode
from mdp_nav.ros.outputs import Outputs
from mdp_nav.ros.parameters import Parameters
from mdp_nav.ros.topics import PolledClock, steady_timer
from mdp_nav.ros.worker import Worker

BUSY_PERIOD, QUIET_PERIOD = 0.05, 0.2  # s between steps, with and without a trip or sensors
_MASK_FILES = [name for name in Params.specs() if name.startswith("masks.")]


class PlannerNode(ManagedNode):
    """Configured, it takes in maps; active, it also follows the robot and publishes.

    `navigator` and `feeds` are replaced at each configuration. Everything here belongs to the
    executor's thread, and the planner to `worker`. `listeners` get each decision while active.
    """

    navigator: Navigator
    feeds: Feeds

    def __init__(self) -> None:
        super().__init__(NODE_NAME)
        self.active = self._configured = False
        self.decision = Decision(status=Status.WAITING_FOR_MAP)
        self.listeners: list[Callable[[Decision], object]] = []
        self.parameters = Parameters(self, Params(), paths=_MASK_FILES, changed=self._on_params)
        self.now = PolledClock(self).now
        self.worker = Worker(self)
        self._outputs, self._displays = Outputs(self), Displays(self)
        self._refresh = self.create_client(Empty, "request_nomotion_update")
        self.create_service(Trigger, "~/cancel", self._on_cancel)
        self._timer = steady_timer(self, QUIET_PERIOD, self._on_timer)
        if find_spec("nav2_msgs"):  # the rclpy wheels have none
            from mdp_nav.ros.nav2_actions import Nav2Servers

            Nav2Servers(self)
        if self.parameters.current.autostart:
            self._configure()  # here a bad mask file ends the process, with its message
            self.trigger_configure()
            self.trigger_activate()

    def step(self) -> Decision:
        """Decides, publishes, and hands any slow work to the worker."""
        navigator, now = self.navigator, self.now()
        self.decision = decision = navigator.step(now)
        if self.active:
            header = header_message(now, self.feeds.frame)
            self._outputs.publish(decision, navigator.health, header)
            self._displays.update(navigator, decision, header)
            if decision.refresh_localiser and self._refresh.service_is_ready():
                self._refresh.call_async(Empty.Request()).cancel()  # the answer is a pose
                navigator.note_refresh()
            for listener in self.listeners:
                listener(decision)
        self._outputs.log_drops(navigator.health)
        if job := navigator.take_job():
            self.worker.submit(job.run, partial(self._on_job_done, navigator))
        if decision.status is Status.NAVIGATING:
            self._pace(BUSY_PERIOD)
        return decision

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Reads the mask files and subscribes."""
        try:
            if not self._configured:
                self._configure()
        except InvalidInput as error:
            self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Starts publishing."""
        self.feeds.resume()
        self.active = True
        self.step()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        """Ends the trip, says so, and falls silent."""
        if self.active:
            self.navigator.cancel()
            self.step()
            self.feeds.pause()
            self.active = False
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Unsubscribes. The next configuration starts from nothing."""
        self.on_deactivate(state)
        if self._configured:
            self._configured = False
            self.feeds.close()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        """Stops the robot on the way out."""
        self.on_deactivate(None)
        self.worker.close()
        self._displays.close()
        super().destroy_node()

    def _configure(self) -> None:
        self.navigator = Navigator(self.parameters.current)
        self.feeds = Feeds(node=self, navigator=self.navigator, now=self.now, arrived=self.step)
        self._configured = True

    def _on_timer(self) -> None:
        if self._configured:
            heard = self.feeds.poll()
            if self.step().status is not Status.NAVIGATING:
                self._pace(BUSY_PERIOD if heard else QUIET_PERIOD)

    def _pace(self, period: float) -> None:
        if self._timer.timer_period_ns != (nanoseconds := round(period * 1e9)):
            self._timer.timer_period_ns = nanoseconds
            self._timer.reset()

    def _on_job_done(self, navigator: Navigator, result: Result) -> None:
        if self._configured and navigator is self.navigator:
            navigator.finish_job(result)
            self.feeds.poll()
            self.step()

    def _on_params(self, params: Params) -> None:
        if self._configured:
            self.navigator.set_params(params)
            self.step()

    def _on_cancel(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self.active
        response.message = "the trip is cancelled" if self.active else "the node is not active"
        if self.active:
            self.navigator.cancel()
            self.step()
        return response
