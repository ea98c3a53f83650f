"""Reads the Navigator's inputs from a bag, with the optional `rosbags` library."""

import sqlite3
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.intake import TOPICS

try:
    from rosbags.highlevel import AnyReader, AnyReaderError
    from rosbags.rosbag2 import ReaderError
    from rosbags.typesys import Stores, get_typestore
except ImportError as error:
    raise ImportError("reading bags needs the rosbags library: pip install rosbags") from error

# A damaged file fails wherever the library happens to be reading it.
_DAMAGE = (AnyReaderError, ReaderError, sqlite3.Error, struct.error, LookupError, ValueError)


class Bag:
    """An open bag. `topics` says which of its topics stands for each of `TOPICS` that it has."""

    def __init__(self, reader: AnyReader, remaps: Mapping[str, str]) -> None:
        self._reader = reader
        kinds = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
        self.topics = choose_topics(kinds, remaps)

    def connections(self) -> list[Any]:
        """The library's connections of those topics."""
        return [c for c in self._reader.connections if c.topic in self.topics.values()]

    def __len__(self) -> int:
        return sum(connection.msgcount for connection in self.connections())

    def __iter__(self) -> Iterator[tuple[str, float, Any]]:
        """Each message with its input's name and the time (s) at which it was recorded.

        The message is None if it cannot be decoded.
        """
        names = {topic: name for name, topic in self.topics.items()}
        with _reading(self._reader.paths[0]):
            for connection, nanoseconds, data in self._reader.messages(self.connections()):
                try:
                    message = self._reader.deserialize(data, connection.msgtype)
                except _DAMAGE:
                    message = None
                yield names[connection.topic], nanoseconds / 1e9, message


@contextmanager
def open_bag(path: Path, remaps: Mapping[str, str]) -> Iterator[Bag]:
    """A bag's folder, or one .mcap or .db3 file. Raises InvalidInput."""
    if not path.exists():
        raise InvalidInput(f"{path}: there is no such bag")
    if path.is_dir() and not (path / "metadata.yaml").exists():
        raise InvalidInput(f"{path} has no metadata.yaml; give the .mcap or .db3 file inside it")
    with _reading(path):
        folder_or_file = path.parent if path.name == "metadata.yaml" else path
        reader = AnyReader([folder_or_file], default_typestore=get_typestore(Stores.ROS2_JAZZY))
        reader.open()
    try:
        yield Bag(reader, remaps)
    finally:
        reader.close()


def choose_topics(kinds: Mapping[str, str], remaps: Mapping[str, str]) -> dict[str, str]:
    """For each input, its topic among a bag's `kinds` (topic: message type).

    That is the remapped one, else the one of its name in the poses' namespace or above. For
    poses, odometry and scans, the only topic of the right type will also do.
    """
    spelt = {"/" + topic.lstrip("/"): topic for topic in kinds}
    chosen = {name: _remapped(name, topic, spelt, kinds) for name, topic in remaps.items()}

    def of_type(name: str) -> list[str]:
        return sorted(topic for topic in spelt if kinds[spelt[topic]] == TOPICS[name].kind)

    sources = [topic for topic in of_type("amcl_pose") if not topic.endswith("/initialpose")]
    named = [topic for topic in sources if topic.endswith("/amcl_pose")]
    if "amcl_pose" not in chosen:
        if len(found := named or sources) != 1:
            listed = ", ".join(found) or f"none is of type {TOPICS['amcl_pose'].kind}"
            raise InvalidInput(f"choose the poses' topic with --remap amcl_pose:=TOPIC ({listed})")
        chosen["amcl_pose"] = found[0]
    namespaces = PurePosixPath(chosen["amcl_pose"]).parents
    for name in (name for name in TOPICS if name not in chosen):
        candidates = [topic for topic in of_type(name) if topic not in chosen.values()]
        found = [str(space / name) for space in namespaces if str(space / name) in candidates]
        if not found and name in ("odom", "scan") and len(candidates) == 1 and len(named) < 2:
            found = candidates
        if found:
            chosen[name] = found[0]
    return {name: spelt[topic] for name, topic in chosen.items()}


def _remapped(name: str, topic: str, spelt: Mapping[str, str], kinds: Mapping[str, str]) -> str:
    if name not in TOPICS:
        raise InvalidInput(f"cannot remap {name!r}: it is no input{suggestion(name, TOPICS)}")
    if (topic := "/" + topic.lstrip("/")) not in spelt:
        raise InvalidInput(f"the bag has no messages on {topic}{suggestion(topic, spelt)}")
    if kinds[spelt[topic]] != TOPICS[name].kind:
        raise InvalidInput(f"{topic} holds {kinds[spelt[topic]]}, not {TOPICS[name].kind}")
    return topic


@contextmanager
def _reading(path: object) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InvalidInput(f"{path}: cannot read the bag: {cause}") from error
