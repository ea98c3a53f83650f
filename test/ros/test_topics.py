import pytest
from std_msgs.msg import Int32

from mdp_nav.ros.topics import Listener, Poller, qos

PROFILES = [
    {"latched": latched, "reliable": reliable}
    for latched in (False, True)
    for reliable in (True, False)
]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("profile", PROFILES, ids=str)
def test_each_message_arrives_once_whatever_the_publishers_qos(graph, profile, large):
    probe, heard = graph.probe, []
    Listener(probe.node, Int32, "n", lambda m: heard.append(m.data), latched=True, large=large)
    publisher = probe.publisher(Int32, "n", **profile)
    probe.wait(publisher.get_subscription_count, "a match")
    for number in range(5):
        publisher.publish(Int32(data=number))
        probe.wait(lambda number=number: number in heard, "the message")
    assert heard == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("latched", "expected"), [(True, [1, 2]), (False, [2])])
def test_a_message_from_before_the_start_is_taken_only_if_asked_for(graph, latched, expected):
    probe, heard = graph.probe, []
    probe.send("n", Int32(data=1), latched=True)
    Listener(probe.node, Int32, "n", lambda m: heard.append(m.data), latched=latched)
    probe.wait(lambda: heard or not latched, "the latched message")
    probe.send("n", Int32(data=2))
    probe.wait(lambda: 2 in heard, "the new message")
    assert heard == expected


def test_polled_messages_wait_for_the_poll(graph):
    probe, polled = graph.probe, []
    poller = Poller(probe.node)
    poller.subscribe(Int32, "n", lambda m: polled.append(m.data), qos(depth=10))
    witness = probe.watch(Int32, "n")
    for number in range(3):
        probe.send("n", Int32(data=number))
    probe.wait(lambda: len(witness) == 3, "the messages")
    assert polled == []
    assert poller.poll() == 3
    assert polled == [0, 1, 2]
