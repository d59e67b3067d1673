"""Runs a benchmark's operation in NumPy, CuPy or PyTorch, for the Go program that started it.

Each request and each reply is a line of JSON. Arrays follow their line, as raw bytes in C order.
The Go side decides how many calls to time, and checks the results, as it does for its own devices.
"""

from __future__ import annotations

import ast
import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any, BinaryIO

Message = dict[str, Any]


class NumPy:
    """A library, and what differs between libraries."""

    name = "numpy"
    on_card = False

    def __init__(self, _place: str) -> None:
        self.xp: Any = importlib.import_module(self.name)

    def describe(self) -> str:
        return f"NumPy {self.xp.__version__} on the processor"

    def send(self, array: Any) -> Any:
        return array

    def fetch(self, array: Any) -> Any:
        return array

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def fuse(self, function: Callable[..., Any]) -> Any:
        return function

    def allow_tf32(self, allowed: bool) -> None:
        pass

    def sync(self) -> None:
        pass

    def release(self) -> None:
        """Gives the card's spare memory back, for the device that is timed next."""


class CuPy(NumPy):
    name = "cupy"
    on_card = True

    def describe(self) -> str:
        card = self.xp.cuda.runtime.getDeviceProperties(0)["name"].decode()
        return f"CuPy {self.xp.__version__} on {card}"

    def send(self, array: Any) -> Any:
        return self.xp.asarray(array)

    def fetch(self, array: Any) -> Any:
        return self.xp.asnumpy(array)

    def fuse(self, function: Callable[..., Any]) -> Any:
        return self.xp.fuse(kernel_name="fused")(function)  # the name of a lambda is no name in CUDA C

    def allow_tf32(self, allowed: bool) -> None:
        # The only public switch is an environment variable that CuPy reads once.
        products = self.xp._core._routines_linalg
        kind = products.COMPUTE_TYPE_TF32 if allowed else products.COMPUTE_TYPE_DEFAULT
        for dtype in (self.xp.float32, self.xp.complex64):
            products.set_compute_type(dtype, kind)

    def sync(self) -> None:
        self.xp.cuda.Device().synchronize()

    def release(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()


class Torch(NumPy):
    name = "torch"

    def __init__(self, place: str) -> None:
        super().__init__(place)
        self.place = place or ("cuda" if self.xp.cuda.is_available() else "cpu")
        self.on_card = self.place == "cuda"

    def describe(self) -> str:
        hardware = self.xp.cuda.get_device_name() if self.on_card else "the processor"
        return f"PyTorch {self.xp.__version__} on {hardware}"

    def send(self, array: Any) -> Any:
        return self.xp.from_numpy(array).to(self.place)

    def fetch(self, array: Any) -> Any:
        return array.numpy(force=True)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.xp, dtype))

    def allow_tf32(self, allowed: bool) -> None:
        self.xp.backends.cuda.matmul.allow_tf32 = allowed

    def sync(self) -> None:
        if self.on_card:
            self.xp.cuda.synchronize()

    def release(self) -> None:
        if self.on_card:
            self.xp.cuda.empty_cache()


class Problem:
    """An operation on one set of inputs. Its source is statements that run once, and then the expression to time."""

    def __init__(self, library: NumPy, source: str, inputs: list[Any]) -> None:
        self.library, self.inputs = library, inputs
        self.emulated = self.unbatched = self.tf32 = False
        self.result: Any = ()
        operands = [library.send(array) for array in inputs]
        names: Message = dict(zip("abcdefgh", operands))  # noqa: B905, as older Pythons have no strict
        names |= {"inputs": operands, "xp": library.xp, "fuse": library.fuse}
        names |= {"_unbatch": self.unbatch, "_product": self.product}
        *setup, last = ast.parse(source).body
        if not isinstance(last, ast.Expr):
            raise SyntaxError("the last line of Op.Python must be the expression to time")
        exec(compile(ast.Module(setup, []), "Op.Python", "exec"), names)
        self.call: Callable[[], Any] = eval(f"lambda: ({ast.unparse(last)})", names)

    def unbatch(self, operands: list[Any]) -> list[Any]:
        """Drops a batch axis of length 1, with which CuPy would take its slower batched routines."""
        self.unbatched = operands[0].shape[0] == 1
        return [array[0] for array in operands] if self.unbatched else operands

    def product(self, precision: str, like: Any) -> Callable[[Any, Any], Any]:
        """Returns the matrix product in "tf32" or "half", by the rules of linalg.MatMul."""
        library, dtype = self.library, str(like.dtype).removeprefix("torch.")
        if dtype not in ("float32", "complex64"):
            return lambda a, b: a @ b
        if precision == "half" and dtype == "float32":
            self.emulated = not library.on_card
            if library.on_card:
                return lambda a, b: library.cast(library.cast(a, "float16") @ library.cast(b, "float16"), dtype)
            return lambda a, b: self.through_half(a) @ self.through_half(b)
        if library.on_card:
            self.tf32 = True
            library.allow_tf32(True)
            return lambda a, b: a @ b
        self.emulated = True
        return lambda a, b: self.through_tf32(a) @ self.through_tf32(b)

    def through_half(self, array: Any) -> Any:
        return self.library.cast(self.library.cast(array, "float16"), "float32")

    def through_tf32(self, array: Any) -> Any:
        bits = array.view(self.library.xp.int32)
        return ((bits + 0x1000) & ~0x1FFF).view(array.dtype)

    def compute(self, loops: int) -> None:
        call, result = self.call, None
        self.result = None
        for _ in range(loops):
            result = None  # so that the call may have its memory
            result = call()
        self.result = result

    def transfer(self, loops: int) -> None:
        for _ in range(loops):
            self.results()
            for array in self.inputs:
                self.library.send(array)

    def results(self) -> list[Any]:
        several = isinstance(self.result, (tuple, list))
        arrays = [self.library.fetch(array) for array in (self.result if several else [self.result])]
        return [array[None] for array in arrays] if self.unbatched else arrays


class Server:
    def __init__(self, library: NumPy) -> None:
        self.library = library
        self.problem: Problem | None = None

    def answer(self, request: Message, arrays: list[Any]) -> tuple[Message, list[Any]]:
        work = request["do"]
        if work == "prepare":
            self.forget()
            self.problem = Problem(self.library, request["source"], arrays)
            self.library.sync()
            return {"emulated": self.problem.emulated}, []
        if work == "forget" or self.problem is None:
            self.forget()
            self.library.release()
            return {}, []
        if work == "results":
            return {}, self.problem.results()
        repeat = self.problem.compute if work == "compute" else self.problem.transfer
        start = time.perf_counter()
        repeat(request["loops"])
        self.library.sync()
        return {"seconds": time.perf_counter() - start}, []

    def forget(self) -> None:
        if self.problem and self.problem.tf32:
            self.library.allow_tf32(False)
        self.problem = None


def read_arrays(stream: BinaryIO, headers: list[Message]) -> list[Any]:
    import numpy

    arrays = [numpy.empty(header["shape"], header["dtype"]) for header in headers]
    for array in arrays:
        stream.readinto(array.reshape(-1).view("uint8"))  # type: ignore[attr-defined]
    return arrays


def write(stream: BinaryIO, reply: Message, arrays: list[Any]) -> None:
    reply["arrays"] = [{"dtype": str(array.dtype), "shape": array.shape} for array in arrays]
    stream.write(json.dumps(reply).encode() + b"\n")
    for array in arrays:
        stream.write(array.ravel().view("uint8"))
    stream.flush()


def failure(error: Exception) -> Message:
    return {"error": f"{type(error).__name__}: {error}"}


def main() -> None:
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    name, _, place = sys.argv[1].partition(":")
    try:
        library = {"numpy": NumPy, "cupy": CuPy, "torch": Torch}[name](place)
        import numpy

        library.send(numpy.ones(1))  # which fails if the card is not there
        write(replies, {"description": library.describe(), "on_card": library.on_card}, [])
    except Exception as error:  # each library has its own kinds
        write(replies, failure(error), [])
        return
    server = Server(library)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        arrays = read_arrays(sys.stdin.buffer, request.get("arrays", []))
        try:
            reply, arrays = server.answer(request, arrays)
            arrays = [numpy.asarray(array) for array in arrays]
        except Exception as error:
            reply, arrays = failure(error), []
        write(replies, reply, arrays)


if __name__ == "__main__":
    main()
