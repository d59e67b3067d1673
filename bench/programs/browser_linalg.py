"""Times linalg in a cell in Chromium, against NumPy. It needs `make site`.

The peer is Pyodide's NumPy if --pyodide names Pyodide's full distribution, since its npm package has
no NumPy. Otherwise it is this machine's own NumPy on one thread, which is the harder peer.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from browser import RUN, serving
from playwright.sync_api import Page
from run import print_row

# Each side makes its own random a, a Hermitian h, a positive definite p and a column b. It prints its
# best time in milliseconds, from at least five calls and a second.
CELL = """{{
    r := linalg.NewRandom(1)
    a, b := r.Normal({count}, {n}, {n}), r.Normal({count}, {n}, 1)
    if {complex} {{ a = a.Add(r.Normal({count}, {n}, {n}).Mul(1i)) }}
    h := a.Add(a.H()).Copy()
    p := h.Add(linalg.Eye({n}).Mul(4*{n} + 20))
    _, _ = b, p
    best := time.Hour
    for calls, first := 0, time.Now(); calls < 5 || time.Since(first) < time.Second; calls++ {{
        start := time.Now()
        {call}
        best = min(best, time.Since(start))
    }}
    fmt.Print(best.Seconds() * 1000)
}}"""
SCRIPT = """
import time, numpy as np, numpy.linalg as la
r = np.random.default_rng(1)
a, b = r.normal(size=({count}, {n}, {n})), r.normal(size=({count}, {n}, 1))
if {complex}: a = a + 1j * r.normal(size=a.shape)
h = a + a.conj().swapaxes(1, 2)
p = h + np.eye({n}) * (4 * {n} + 20)
times = []
while len(times) < 5 or sum(times) < 1:
    start = time.perf_counter()
    {call}
    times.append(time.perf_counter() - start)
print(min(times) * 1000)
"""
IN_PYODIDE = """async script => {
    const {loadPyodide} = await import("./pyodide/pyodide.mjs");
    globalThis.pyodide ??= await loadPyodide({packages: ["numpy"]});
    let printed = "";
    pyodide.setStdout({batched: line => printed += line});
    pyodide.runPython(script);
    return printed;
}"""

CALLS = {
    "Eigh": ("linalg.Eigh(h)", "la.eigh(h)"),
    "Solve": ("linalg.Solve(a, b)", "la.solve(a, b)"),
    "Inv": ("linalg.Inv(a)", "la.inv(a)"),
    "Det": ("linalg.Det(a)", "la.det(a)"),
    "Cholesky": ("linalg.Cholesky(p)", "la.cholesky(p)"),
    "QR": ("linalg.QR(a)", "la.qr(a)"),
    "SVD": ("linalg.SVD(a)", "la.svd(a)"),
    "Eig": ("linalg.Eig(a)", "la.eig(a)"),
    "MatMul": ("a.MatMul(h)", "a @ h"),
    "Tanh": ("a.Tanh()", "np.tanh(a)"),
    "Sin": ("a.Sin()", "np.sin(a)"),
}


@dataclass
class Row:
    name: str
    n: int
    count: int = 1
    complex: bool = False

    def __str__(self) -> str:
        batch = f", batch of {self.count}" if self.count > 1 else ""
        return f"{'Complex ' * self.complex}{self.name} {self.n}{batch}"


ROWS = [
    *(Row("Eigh", n, count) for n, count in [(3, 50_000), (8, 10_000), (16, 2000), (32, 400)]),
    *(Row(name, n, 150_000 // n) for name in ["Solve", "Inv", "Det", "Cholesky", "SVD"] for n in [3, 8]),
    Row("QR", 4, 50_000),
    Row("Eig", 3, 20_000),
    Row("Eigh", 4, 20_000, complex=True),
    Row("Solve", 5, 20_000, complex=True),
    *(Row(name, 256) for name in ["Eigh", "SVD", "Eig"]),
    Row("MatMul", 512),
    Row("Tanh", 1000),
    Row("Sin", 1000),
]


def time_cell(row: Row, page: Page) -> float:
    cell = CELL.format(n=row.n, count=row.count, complex=str(row.complex).lower(), call=CALLS[row.name][0])
    return float(page.evaluate(RUN, {"file": "kernel.gzip", "argv": ["kernel"], "env": {}, "cells": [cell]}))


def time_numpy(row: Row, page: Page, in_pyodide: bool) -> float:
    script = SCRIPT.format(n=row.n, count=row.count, complex=row.complex, call=CALLS[row.name][1])
    if in_pyodide:
        return float(page.evaluate(IN_PYODIDE, script))
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([sys.executable, "-c", script], env=one_thread))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEXP", help="rows whose names match")
    parser.add_argument("--pyodide", type=Path, metavar="FOLDER", help="Pyodide's full distribution")
    args = parser.parse_args()
    with serving() as (folder, page):
        if args.pyodide:
            (folder / "pyodide").symlink_to(args.pyodide.resolve())
        print_row("Work", "ms", "Pyodide's NumPy, ms" if args.pyodide else "Native NumPy, ms", "Speed")
        print_row("---", *["--:"] * 3)
        for row in ROWS:
            if args.only.search(str(row)):
                ours, theirs = time_cell(row, page), time_numpy(row, page, bool(args.pyodide))
                print_row(str(row), f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.2f}")


if __name__ == "__main__":
    main()
