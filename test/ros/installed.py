import pytest


def skip_unless_installed():
    """Skips a test module that needs ROS 2's tools, and this package built by colcon."""
    pytest.importorskip("launch_testing", reason="needs a ROS 2 installation with launch_testing")
    from ament_index_python import get_packages_with_prefixes

    if "mdp_nav" not in get_packages_with_prefixes():
        pytest.skip("needs this package built by colcon, and sourced", allow_module_level=True)
