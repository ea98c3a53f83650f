import numpy as np
from rooms import distance_to, drawn, mask

from mdp_nav.gazebo.obstacles import Obstacles
from mdp_nav.inputs import Pose
from mdp_nav.sim import Lidar, World

BOX = (3, 1.5, 3.5, 2.5)
MAPPED, FURNISHED = World(grid=drawn(6, 4)), World(grid=drawn(6, 4, BOX))
POSE = Pose(1.5, 1.2, 2.0)


def marks_after(*worlds):
    obstacles, random = Obstacles(MAPPED.walls), np.random.default_rng(0)
    for world in worlds:
        obstacles.observe(Lidar(dropouts=0).scan(world, POSE, stamp=1, random=random), POSE)
    costmap = obstacles.costmap
    return costmap.frame.centre(*np.nonzero(costmap.data))


def test_only_what_the_map_lacks_is_marked():
    marks = marks_after(FURNISHED)
    assert len(marks) > 15
    assert distance_to(mask(6, 4, BOX), marks).max() < 0.1


def test_marks_go_once_beams_pass_them():
    assert len(marks_after(FURNISHED, MAPPED)) == 0
