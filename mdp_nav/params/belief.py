"""The belief, and when to ask for help."""

from dataclasses import dataclass

from mdp_nav.params.schema import Group, param


@dataclass(frozen=True)
class Help(Group):
    """When the robot stops and asks."""

    entropy_threshold: float = param(
        9.7, "Entropy above which the robot asks for help.", unit="bits", bounds=(0, 64)
    )


@dataclass(frozen=True)
class BeliefParams(Group):
    """Everything that the filter and the checks on the localiser read."""

    help: Help = Help()
