import pytest

from mdp_nav.ros.graph import Graph


@pytest.fixture
def graph():
    """A private ROS graph. Whatever still runs at the end must exit cleanly on Ctrl-C."""
    with Graph() as graph:
        yield graph
        running = [process for process in graph.processes if process.popen.returncode is None]
        statuses = [process.stop() for process in running]
        for process in graph.processes:
            print(f"--- {process.program.module}\n{process.output}")
        assert statuses == [0] * len(running)
        assert not any("Traceback" in process.output for process in graph.processes)
