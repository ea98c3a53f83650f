import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Without this, rclpy sends an int in a float64 field as garbage, silently.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture(scope="session")
def real_data():
    """The folder of other people's maps and logs, which are not part of this project."""
    folder = Path(os.environ.get("MDP_NAV_DATA", Path(__file__).resolve().parents[2] / "shared"))
    if not (folder / "maps").is_dir():
        pytest.skip("no real maps: set MDP_NAV_DATA to a folder that holds maps/ and logs/")
    return folder
