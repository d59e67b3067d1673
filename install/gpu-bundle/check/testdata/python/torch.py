"""Stands in for PyTorch, with NumPy's arithmetic and the faults that FAULTS names."""

import os
import signal
import time
from types import SimpleNamespace

import numpy
from numpy import float16, float32, float64, int32  # noqa: F401

FAULTS = os.environ["FAULTS"]
if "no import" in FAULTS:
    raise ImportError("libcudnn.so.9: cannot open shared object file")

__version__ = "0.0"


class Tensor(numpy.ndarray):
    def to(self, where):
        return self if where == "cpu" else self.astype(where)

    def numpy(self, force):
        return self


def from_numpy(array):
    return array.view(Tensor)


def eigh(a):
    fault = (a.shape[-1], a.dtype.name) if "peer" in FAULTS else None
    if fault == (3, "float32"):
        os.kill(os.getpid(), signal.SIGSEGV)
    if fault == (4, "float64"):
        time.sleep(60)
    if fault == (8, "float64"):
        raise RuntimeError("CUDA error: an illegal memory access was encountered")
    w, v = numpy.linalg.eigh(a)
    return from_numpy(-w if fault == (16, "float64") else w), v


def svd(a):
    return [from_numpy(factor) for factor in numpy.linalg.svd(a)]


linalg = SimpleNamespace(eigh=eigh, svd=svd, solve=numpy.linalg.solve)
