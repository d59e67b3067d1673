"""Times Eigenpad beside CuPy and PyTorch on one GPU, and judges the speed targets.

All are timed alike: operands already on the card, one call to warm up, then the
median of several runs that each end by waiting for the card.
"""

from __future__ import annotations

import argparse
import importlib
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

BUDGET = 0.35  # seconds for each timing
DTYPES = ("float32", "float64")


class Case(NamedTuple):
    op: str
    sizes: tuple[int, ...]
    batch: int
    limit: float  # on our time over the peer's
    against: tuple[str, ...]  # the fastest of these is the peer


CASES = (
    Case("add", (16,), 1, 1.0, ("cupy",)),
    Case("eigh", (3, 4, 8), 100_000, 0.5, ("cupy", "torch")),
    Case("eigh", (16, 32), 2000, 1.0, ("cupy", "torch")),
    Case("eigh", (64, 128), 200, 1.0, ("cupy", "torch")),
    Case("matmul", (8192,), 1, 1.05, ("cupy",)),
    Case("eigh", (4096,), 1, 1.05, ("cupy",)),
    Case("svd", (2048,), 1, 1.05, ("cupy",)),
)


class Peer(NamedTuple):
    module: Any
    normal: Callable[[tuple[int, ...], str], Any]
    sync: Callable[[], object]


def open_cupy(rehearse: bool) -> Peer:
    xp = importlib.import_module("numpy" if rehearse else "cupy")
    return Peer(
        xp,
        lambda shape, dtype: xp.random.standard_normal(shape).astype(dtype),
        time.time if rehearse else xp.cuda.Device().synchronize,
    )


def open_torch(rehearse: bool) -> Peer:
    torch = importlib.import_module("torch")
    device = "cpu" if rehearse else "cuda"
    return Peer(
        torch,
        lambda shape, dtype: torch.randn(shape, dtype=getattr(torch, dtype), device=device),
        getattr(torch, device).synchronize,
    )


def time_peer(peer: Peer, op: str, n: int, batch: int, dtype: str) -> float:
    # One matrix has no batch axis, or CuPy would take its slower batched path.
    shape = (n, n) if batch == 1 else (batch, n, n)
    a, b = peer.normal(shape, dtype), peer.normal(shape, dtype)
    if op == "eigh":
        a = a + a.swapaxes(-1, -2)
    calls: dict[str, Callable[[], object]] = {
        "add": lambda: a + b,
        "matmul": lambda: a @ b,
        "eigh": lambda: peer.module.linalg.eigh(a),
        "svd": lambda: peer.module.linalg.svd(a),
    }
    call = calls[op]

    def run(loops: int) -> float:
        start = time.perf_counter()
        for _ in range(loops):
            call()
        peer.sync()
        return time.perf_counter() - start

    run(1)
    loops = 1
    while (elapsed := run(loops)) < BUDGET / 14:
        loops *= 4
    runs = max(3, min(7, int(2 * BUDGET / elapsed)))
    return statistics.median([elapsed] + [run(loops) for _ in range(runs - 1)]) / loops


def time_eigenpad(program: str, case: Case) -> list[dict[str, Any]]:
    command = [program, "bench", "--json", "--device=cuda", f"--time={BUDGET}s"]
    command += [f"--op={case.op}", f"--batch={case.batch}", "--dtype=" + ",".join(DTYPES)]
    command += ["--size=" + ",".join(map(str, case.sizes))]
    points: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["points"]
    return points


def verdict(case: Case, ours: float, theirs: dict[str, float]) -> tuple[str, str]:
    """Returns the ratio to the fastest peer, and whether the target is met."""
    times = [theirs[name] for name in case.against if name in theirs]
    if not times:
        return "", "not judged"
    ratio = ours / min(times)
    if ratio > case.limit:
        return f"{ratio:.2f}", "MISSED"
    return f"{ratio:.2f}", "met" if len(times) == len(case.against) else "met, a peer absent"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eigenpad", required=True, help="the program")
    parser.add_argument("--report", required=True, type=Path, help="a Markdown file to write")
    parser.add_argument(
        "--rehearse",
        action="store_true",
        help="try this script with tiny sizes and with peers on the host; the figures mean nothing",
    )
    args = parser.parse_args()

    notes = ["A rehearsal: these figures mean nothing."] if args.rehearse else []
    peers: dict[str, Peer] = {}
    for name, opener in (("cupy", open_cupy), ("torch", open_torch)):
        try:
            peers[name] = opener(args.rehearse)
            notes.append(f"{peers[name].module.__name__} {peers[name].module.__version__}")
        except Exception as error:  # each library has its own errors for a missing GPU
            notes.append(f"{name} did not run: {error}")

    rows = [
        "| op | dtype | n | batch | Eigenpad ms | CuPy ms | PyTorch ms | ratio | limit | target |",
        "|---" * 10 + "|",
    ]
    for case in CASES:
        if args.rehearse:
            case = case._replace(sizes=(min(case.sizes[0], 40),), batch=min(case.batch, 4))
        for point in time_eigenpad(args.eigenpad, case):
            problem = (case.op, point["n"], case.batch, point["dtype"])
            theirs = {}
            for name, peer in peers.items():
                try:
                    theirs[name] = time_peer(peer, *problem)
                except Exception as error:  # a peer's failure is a finding, not ours
                    notes.append(f"{name} failed on {problem}: {str(error).splitlines()[0]}")
            ratio, met = verdict(case, point["seconds"], theirs)
            times = (point["seconds"], theirs.get("cupy"), theirs.get("torch"))
            cells = [case.op, point["dtype"], point["n"], case.batch]
            cells += [f"{t * 1e3:.4g}" if t else "" for t in times] + [ratio, case.limit, met]
            rows.append("| " + " | ".join(map(str, cells)) + " |")
            # Written as it grows, so that a time limit loses only the rest.
            args.report.write_text("\n".join([*rows, "", *(f"- {n}" for n in notes), ""]))


if __name__ == "__main__":
    main()
