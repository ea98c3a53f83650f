"""How a dataclass field becomes a parameter that can be validated, declared and documented."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, reduce
from typing import Any, TypeVar, cast

from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.yaml_file import as_flag, as_number, shown

Value = bool | int | float | str
_G = TypeVar("_G", bound="Group")


@dataclass(frozen=True)
class Spec:
    """One parameter. Its type is that of its default; `live` ones may change at run time."""

    default: Value
    help: str
    unit: str = ""
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = True

    def convert(self, value: object, name: str) -> Value:
        """The value in this parameter's type, or InvalidInput."""
        if isinstance(self.default, bool):
            return as_flag(value, name)
        if isinstance(self.default, str):
            if not isinstance(value, str) or (self.choices and value not in self.choices):
                wanted = " or ".join(self.choices) or "text"
                raise InvalidInput(f"{name} must be {wanted}, not {shown(value)}")
            return value
        number = as_number(value, name)
        if self.bounds and not self.bounds[0] <= number <= self.bounds[1]:
            span = f"{self.bounds[0]:g} and {self.bounds[1]:g} {self.unit}".rstrip()
            raise InvalidInput(f"{name} must be between {span}, not {number:g}")
        if isinstance(self.default, int):
            if not number.is_integer():
                raise InvalidInput(f"{name} must be a whole number, not {number:g}")
            return int(number)
        return number


def param(
    default: Value,
    help: str,
    *,
    unit: str = "",
    bounds: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    live: bool = True,
) -> Any:
    """A dataclass field that is a parameter."""
    return field(
        default=default, metadata={"spec": Spec(default, help, unit, bounds, choices, live)}
    )


@dataclass(frozen=True)
class Group:
    """A frozen set of parameters and further groups, addressed by dotted names as in ROS."""

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """Every parameter below this group, by dotted name."""
        return dict(_specs(cast(type, cls)))

    def values(self) -> dict[str, Value]:
        """Every value below this group, by dotted name."""
        return {name: self._value(name) for name in self.specs()}

    def with_values(self: _G, changes: Mapping[str, object]) -> _G:
        """A copy with these values, such as `{"slip.veer": 0.1}`. Raises InvalidInput."""
        specs = self.specs()
        for name in changes:
            if inner := [known for known in specs if known.startswith(f"{name}.")]:
                raise InvalidInput(f"{name} is a group, and must hold values such as {inner[0]}")
            if name not in specs:
                raise InvalidInput(f"unknown parameter {name!r}{suggestion(name, specs)}")
        return self._replaced({name: specs[name].convert(changes[name], name) for name in changes})

    def check_values(self) -> None:
        """Raises InvalidInput for a value of the wrong type or out of its range."""
        for name, spec in self.specs().items():
            value = self._value(name)
            if spec.convert(value, name) != value:
                raise InvalidInput(f"{name} must be a {type(spec.default).__name__}, not text")

    def _value(self, name: str) -> Any:
        return reduce(getattr, name.split("."), self)

    def _replaced(self: _G, changes: Mapping[str, Value]) -> _G:
        own: dict[str, Any] = {name: value for name, value in changes.items() if "." not in name}
        for group in {name.partition(".")[0] for name in changes.keys() - own.keys()}:
            prefix = f"{group}."
            inner = {n.removeprefix(prefix): v for n, v in changes.items() if n.startswith(prefix)}
            own[group] = getattr(self, group)._replaced(inner)
        return replace(self, **own)


@cache
def _specs(group: type) -> tuple[tuple[str, Spec], ...]:
    return tuple(_walk(group))


def _walk(group: type) -> Iterator[tuple[str, Spec]]:
    for entry in fields(group):
        if "spec" in entry.metadata:
            yield entry.name, entry.metadata["spec"]
        elif isinstance(entry.default, Group):
            for name, spec in entry.default.specs().items():
                yield f"{entry.name}.{name}", replace(spec, default=entry.default._value(name))
