"""The launch files and ROS's own command line, as a user types them."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

from installed import skip_unless_installed
from node_scenarios import PLACES, assert_arrives, set_off

from mdp_nav.ros.observer import Observer
from mdp_nav.ros.processes import environment

skip_unless_installed()


@contextmanager
def running(graph, log, *words):
    """Runs `ros2 ...`, and ends it as Ctrl-C in a terminal does."""
    with log.open("w") as file:
        settings = {"stdout": file, "stderr": file, "start_new_session": True}
        process = subprocess.Popen(["ros2", *words], env=environment(graph.domain), **settings)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
        process.wait(60)
        print(log.read_text())
    assert "Traceback" not in log.read_text()


def ros2(graph, line):
    words = ["ros2", *line.split(), "--no-daemon", "--spin-time", "5"]
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(words, env=environment(graph.domain), timeout=90, **settings).stdout


def test_simulation_delivers_in_a_namespace(graph, tmp_path):
    log, arguments = tmp_path / "log", ["namespace:=ada", "start:=room_101", "speedup:=8"]
    with running(graph, log, "launch", "mdp_nav", "simulation.launch.py", *arguments):
        assert_arrives(set_off(graph.probe, PLACES["room_102"], "ada"), PLACES["room_102"])
    assert log.read_text().count("process has finished cleanly") == 2


def test_missing_parameter_file_is_an_error_and_not_the_defaults(graph, tmp_path):
    log, argument = tmp_path / "log", "params_file:=no_such.yaml"
    with running(graph, log, "launch", "mdp_nav", "mdp_nav.launch.py", argument) as process:
        process.wait(90)
    assert "no_such.yaml" in log.read_text() and "exit code 2" in log.read_text()


def test_node_obeys_ros2_param_and_ros2_lifecycle(graph, tmp_path):
    with running(graph, tmp_path / "log", "run", "mdp_nav", "mdp_nav_node"):
        Observer(graph.probe).wait_for("waiting_for_map")
        assert "successful" in ros2(graph, "param set /mdp_nav slip.veer 0")
        assert "sum to 0.94" in ros2(graph, "param set /mdp_nav slip.sideways 0.9")
        assert "successful" in ros2(graph, "lifecycle set /mdp_nav deactivate")
        assert "inactive" in ros2(graph, "lifecycle get /mdp_nav")
