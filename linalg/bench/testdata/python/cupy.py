"""Stands in for CuPy. Its arrays are NumPy's, and it logs the calls that a sweep must make."""

import os
from types import SimpleNamespace

import numpy
from numpy import complex64, float32  # noqa: F401

print("a library may print as it loads")
__version__ = "0.0"


def log(word):
    with open(os.environ["CUPY_LOG"], "a") as file:
        print(word, file=file)


class OnCard(numpy.ndarray):
    def __matmul__(self, other):
        log(f"product{self.ndim}")
        return numpy.matmul(self, other)


def asarray(array):
    return array.view(OnCard)


def asnumpy(array):
    return array.view(numpy.ndarray)


def get_default_memory_pool():
    return SimpleNamespace(free_all_blocks=lambda: log("release"))


cuda = SimpleNamespace(
    Device=lambda: SimpleNamespace(synchronize=lambda: log("sync")),
    runtime=SimpleNamespace(getDeviceProperties=lambda _: {"name": b"no card"}),
)
_core = SimpleNamespace(
    _routines_linalg=SimpleNamespace(
        COMPUTE_TYPE_TF32="tf32", COMPUTE_TYPE_DEFAULT="default", set_compute_type=lambda _, kind: log(kind)
    )
)
