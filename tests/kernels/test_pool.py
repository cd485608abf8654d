import threading

import numpy as np
import pytest

import linkcast as lc
from linkcast.kernels.pool import cut, map_blocks, thread_count


def test_blocks_come_back_in_order_and_nest_on_one_thread():
    with lc.threads(3):
        assert list(map_blocks(lambda block: (block, thread_count()), range(40))) == [
            (n, 1) for n in range(40)
        ]
    with lc.threads(1):
        assert set(map_blocks(lambda _: threading.get_ident(), range(5))) == {threading.get_ident()}


def test_a_failure_stops_the_blocks_that_have_not_begun():
    begun = []

    def job(block):
        begun.append(block)
        return 1 / block

    with lc.threads(2), pytest.raises(ZeroDivisionError):
        list(map_blocks(job, range(1000)))
    assert len(begun) < 20


def test_cuts_cover_every_item_and_give_a_heavy_one_no_company_after_it():
    assert cut(np.array([1, 1, 50, 1, 1, 1]), 2) == [slice(0, 2), slice(2, 3), slice(3, 5), slice(5, 6)]
    assert cut(np.array([]), 2) == []
