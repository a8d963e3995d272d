"""A limit on the threads of NumPy's matrix products."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_get_controller = cache(ThreadpoolController)


@contextmanager
def use_one_blas_thread() -> Iterator[None]:
    """Between many small products the other threads spin, which costs CPU time and saves none."""
    with _get_controller().limit(limits=1, user_api="blas"):
        yield
