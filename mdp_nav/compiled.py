"""Refuses to run without the compiled kernels, which would be hundreds of times slower."""

from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from pkgutil import iter_modules
from sys import modules


def require_kernels(package: str) -> None:
    """Raises ImportError unless every `*_kernel` module of the package is compiled."""
    for module in iter_modules(modules[package].__path__, f"{package}."):
        if module.name.endswith("_kernel"):
            spec = find_spec(module.name)
            if spec is None or not isinstance(spec.loader, ExtensionFileLoader):
                raise ImportError(
                    f"{module.name} is not compiled for this Python: "
                    "run `make setup`, `pip install .` or `colcon build`"
                )
