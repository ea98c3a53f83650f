"""Publishes the hazard mask for a keepout filter in the controller's costmap."""

from functools import partial
from typing import TYPE_CHECKING

from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid

from mdp_nav.maps import Grid
from mdp_nav.nav2.hazards import keepout_mask
from mdp_nav.planning import Layer
from mdp_nav.ros.conversions import grid_message, header_message
from mdp_nav.ros.topics import advertise

if TYPE_CHECKING:
    from mdp_nav.ros.planner_node import PlannerNode

_KEEPOUT_FILTER = 0


class HazardFilter:
    """Stands in for the map_server and costmap_filter_info_server that such a filter needs."""

    def __init__(self, node: "PlannerNode") -> None:
        self._node = node
        self._mask = advertise(node, OccupancyGrid, "~/hazard_filter_mask", latched=True)
        self._info = advertise(node, CostmapFilterInfo, "~/hazard_filter_info", latched=True)
        self._info.publish(
            CostmapFilterInfo(
                type=_KEEPOUT_FILTER, filter_mask_topic=self._mask.topic_name, multiplier=1.0
            )
        )
        self._sent: tuple[Grid | None, str] | None = None

    def update(self) -> None:
        """Publishes the mask if it has changed; an empty one where there are no hazards."""
        node = self._node
        if (floor := node.navigator.floor) is None:
            return
        hazard, _ = source = floor.masks.get(Layer.HAZARD), node.feeds.frame
        if source != self._sent:
            self._sent = source
            node.worker.submit(partial(keepout_mask, hazard), self._publish)

    def _publish(self, mask: Grid) -> None:
        header = header_message(self._node.now(), self._node.feeds.frame)
        self._mask.publish(grid_message(mask, header))
