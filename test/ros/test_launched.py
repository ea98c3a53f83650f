"""The scenarios under launch_testing, on the installed programs: `colcon test` runs these."""

# ruff: noqa: E402
import unittest
from contextlib import closing

import pytest
from installed import skip_unless_installed

skip_unless_installed()

import launch_testing
from launch import LaunchDescription
from launch_ros.actions import Node
from node_scenarios import SCENARIOS

from mdp_nav.ros.probe import Probe
from mdp_nav.ros.processes import environment, private_domain

EXECUTABLES = {"mdp_nav.ros.node": "mdp_nav_node", "mdp_nav.ros.sim_node": "mdp_nav_sim"}
CLAIM = private_domain()  # held until the tests' process ends
DOMAIN = CLAIM.__enter__()


@pytest.mark.launch_test
@launch_testing.parametrize("name", list(SCENARIOS))
def generate_test_description(name):
    nodes = [
        Node(
            package="mdp_nav",
            executable=EXECUTABLES[program.module],
            ros_arguments=program.ros_arguments,
            env=environment(DOMAIN),
            sigterm_timeout="30",
        )
        for program in SCENARIOS[name].programs
    ]
    return LaunchDescription([*nodes, launch_testing.actions.ReadyToTest()])


class TestScenario(unittest.TestCase):
    def test_scenario(self, name):
        with closing(Probe(DOMAIN)) as probe:
            SCENARIOS[name].script(probe)


@launch_testing.post_shutdown_test()
class TestExit(unittest.TestCase):
    def test_every_process_exits_with_0(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
