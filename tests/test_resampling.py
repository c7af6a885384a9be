import threading
import time

import pytest

from genesieve.resampling import alongside


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_work_alongside_is_done_in_order_and_its_error_is_raised(n_jobs):
    done = []
    with alongside([lambda: done.append(1), lambda: done.append(2)], n_jobs):
        pass
    assert done == [1, 2]
    with pytest.raises(ZeroDivisionError), alongside([lambda: 1 / 0], n_jobs):
        pass


def test_an_error_in_the_block_waits_for_the_task_under_way():
    started = threading.Event()
    done = []

    def slow():
        started.set()
        time.sleep(0.05)
        done.append("slow")

    def fail():
        with alongside([slow], 2):
            started.wait()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert done == ["slow"]
