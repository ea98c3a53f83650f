"""Builds mdp_nav for colcon and for pip. Every `*_kernel.py` is compiled by Cython."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [str(source)],
        extra_compile_args=["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv"],
    )
    for source in sorted(Path("mdp_nav").rglob("*_kernel.py"))
]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}


def shared(folder: str) -> tuple[str, list[str]]:
    """Installs a folder's files where `ros2 launch` looks for them."""
    files = sorted(str(path) for path in Path(folder).glob("*.*") if path.is_file())
    return f"share/mdp_nav/{folder}", files


setup(
    name="mdp_nav",
    version="0.1.0",
    description="A slip-aware planner for delivery robots that asks for help when it is lost.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["mdp_nav", "mdp_nav.*"]),
    package_data={"mdp_nav": ["py.typed"], "mdp_nav.sim": ["worlds/*.*"]},
    # colcon reads this script's standard output, so Cython must print nothing.
    ext_modules=cythonize(KERNELS, compiler_directives=DIRECTIVES, build_dir="build", quiet=True),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/mdp_nav"]),
        ("share/mdp_nav", ["package.xml"]),
        shared("config"),
        shared("launch"),
    ],
    install_requires=["matplotlib", "numpy", "pillow", "pyyaml", "scipy", "tqdm"],
    extras_require={"replay": ["rosbags"], "test": ["hypothesis", "pytest"]},
    zip_safe=False,
    entry_points={
        "console_scripts": [
            "mdp-nav = mdp_nav.cli.main:main",
            "mdp_nav_node = mdp_nav.ros.node:main",
            "mdp_nav_sim = mdp_nav.ros.sim_node:main",
            "mdp_nav_follower = mdp_nav.ros.follower_node:main",
            "mdp_nav_delivery = mdp_nav.ros.delivery_node:main",
            "mdp_nav_delivery_sim = mdp_nav.ros.delivery_sim_node:main",
            "mdp_nav_gazebo = mdp_nav.ros.gazebo_node:main",
        ]
    },
)
