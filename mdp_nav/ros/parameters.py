"""Declares a schema's parameters on a node, and keeps a valid, frozen copy of their values."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Generic, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import ParameterNotDeclaredException
from rclpy.node import Node
from rclpy.parameter import Parameter

from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.params import Group, Spec
from mdp_nav.params.files import is_builtin, read_sections
from mdp_nav.yaml_file import beside

_G = TypeVar("_G", bound=Group)


class Parameters(Generic[_G]):
    """The node's parameters; `current` is always valid.

    The node must be made with `automatically_declare_parameters_from_overrides=True`, which is
    how a misspelt name comes to light. A bad start-up value raises InvalidInput. Those named in
    `paths` are files, relative to the parameter file that gives them. `changed` is called after
    each accepted `ros2 param set`.
    """

    def __init__(
        self,
        node: Node,
        defaults: _G,
        *,
        paths: Sequence[str] = (),
        changed: Callable[[_G], object] = lambda _: None,
    ) -> None:
        self._node, self._changed, self._specs = node, changed, defaults.specs()
        given = _own(node.get_parameters(list(node.get_parameters_by_prefix(""))))
        for file in _users_files(sys.argv):
            self._check_reached(file, given)
        for name, value in given.items():
            node.undeclare_parameter(name)
            if name in paths and value and isinstance(value, str):
                given[name] = locate(value, sys.argv)
        self.current = defaults.with_values(given)
        for name, value in self.current.values().items():
            descriptor = _descriptor(self._specs[name])
            node.declare_parameter(name, value, descriptor, ignore_override=True)
        node.add_pre_set_parameters_callback(self._convert)
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._apply)

    def _check_reached(self, file: Path, given: dict[str, object]) -> None:
        """ROS silently passes over a section with the wrong name, and the robot's masks with it."""
        meant = {
            section: values
            for section, values in read_sections(file).items()
            if values and values.keys() <= self._specs.keys()
        }
        if meant and not any(values.keys() <= given.keys() for values in meant.values()):
            raise InvalidInput(
                f"{file}: the section `{next(iter(meant))}:` does not apply to this node; "
                f"name it `{self._node.get_fully_qualified_name()}:` or `/**:`"
            )

    def _convert(self, parameters: list[Parameter]) -> list[Parameter]:
        """Lets `1` stand for `1.0`, which rclpy's own type check would refuse."""
        converted = []
        for parameter in parameters:
            name = parameter.name
            if name in self._specs:
                with suppress(InvalidInput):  # rclpy or `_check` will give the reason
                    value = self._specs[name].convert(parameter.value, name)
                    parameter = Parameter(name, value=value)
            elif not self._node.has_parameter(name):
                raise ParameterNotDeclaredException(f"{name}{suggestion(name, self._specs)}")
            converted.append(parameter)
        return converted

    def _check(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self.current.with_values(_own(parameters))
        except InvalidInput as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, parameters: list[Parameter]) -> None:
        if (updated := self.current.with_values(_own(parameters))) != self.current:
            self.current = updated
            self._changed(updated)


def locate(path: str, arguments: Sequence[str]) -> str:
    """A path, taken as relative to the last `--params-file` that holds it, if any does."""
    if not any(argument.endswith(f":={path}") for argument in arguments):
        for file in reversed(_users_files(arguments)):
            if os.fsencode(path) in file.read_bytes():
                return str(beside(file, path))
    return os.path.expanduser(path)


def _users_files(arguments: Sequence[str]) -> list[Path]:
    """The parameter files, but for the temporary ones in which `ros2 launch` passes its own."""
    files = [Path(file) for option, file in pairwise(arguments) if option == "--params-file"]
    return [file for file in files if not file.name.startswith("launch_params_")]


def _own(parameters: list[Parameter]) -> dict[str, object]:
    return {each.name: each.value for each in parameters if not is_builtin(each.name)}


def _descriptor(spec: Spec) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=f"{spec.help} [{spec.unit}]" if spec.unit else spec.help,
        additional_constraints=" or ".join(spec.choices),
        read_only=not spec.live,
    )
    if spec.bounds and isinstance(spec.default, int):
        low, high = map(int, spec.bounds)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    elif spec.bounds:
        start, end = map(float, spec.bounds)
        descriptor.floating_point_range = [FloatingPointRange(from_value=start, to_value=end)]
    return descriptor
