import time
from queue import SimpleQueue
from threading import Barrier, current_thread

from evaluation.common import threads
from evaluation.common.threads import DaemonThreads


def test_no_task_waits_for_another():
    pool, all_begun = DaemonThreads(), Barrier(41)
    for _ in range(2):  # on new threads, then on used ones
        for _ in range(40):
            pool.start(lambda: all_begun.wait(10))
        all_begun.wait(10)
    assert not all_begun.broken


def test_a_thread_is_used_again():
    pool, ran_on = DaemonThreads(), SimpleQueue()
    seen = set()
    for _ in range(20):
        pool.start(lambda: ran_on.put(current_thread()))
        seen.add(ran_on.get(timeout=10))
        time.sleep(0.002)
    assert len(seen) < 10
    assert all(thread.daemon for thread in seen)


def test_idle_threads_end_and_lose_no_task_as_they_do(monkeypatch):
    monkeypatch.setattr(threads, "IDLE_SECONDS", 0.0002)
    pool, ran_on = DaemonThreads(), SimpleQueue()
    for number in range(200):
        pool.start(lambda: ran_on.put(current_thread()))
        last = ran_on.get(timeout=10)
        time.sleep(number * 0.000002)
    last.join(10)
    assert not last.is_alive()
