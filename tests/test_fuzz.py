"""The quick part of `benchmarks.fuzz`: no garbled input raises, or takes much memory."""

import tracemalloc

import pytest

from benchmarks.fuzz import READERS, attempt


@pytest.mark.parametrize("reader", READERS)
def test_garbled_input(reader):
    attempt(reader, 0, 10)  # loads the model
    tracemalloc.start()
    try:
        for seed in range(12):
            attempt(reader, seed, 4000)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
