import threading

import pytest

from mdp_nav.ros.worker import Worker


def test_work_runs_in_order_on_another_thread_and_returns_to_this_one(graph):
    worker, results = Worker(graph.probe.node), []
    for number in range(3):
        worker.submit(
            lambda number=number: (number, threading.get_ident()),
            lambda result: results.append((*result, threading.get_ident())),
        )
    graph.probe.wait(lambda: len(results) == 3, "the results")
    worker.close()
    numbers, worked_on, returned_on = zip(*results, strict=True)
    assert numbers == (0, 1, 2)
    assert set(returned_on) == {threading.get_ident()} != set(worked_on)


def test_an_exception_reaches_whoever_awaits_and_the_worker_goes_on(graph):
    worker = Worker(graph.probe.node)
    failed, later = worker.run(lambda: 1 / 0), worker.run(lambda: 7)
    graph.probe.wait(later.done, "the results")
    worker.close()
    with pytest.raises(ZeroDivisionError):
        failed.result()
    assert later.result() == 7
