"""Times eight kernels at once, with their own choice of threads and with one thread each."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import nbformat

ROOT = Path(__file__).parent.parent
KERNELS = 8
FACTORISATIONS = """r := linalg.NewRandom(1)
for range 4 {
    A := r.Normal(400, 400)
    linalg.Eigh(A.Add(A.T()))
    linalg.SVD(A)
    linalg.QR(A)
    linalg.Solve(A, A.MatMul(A).Tanh())
    linalg.Eigvals(r.Normal(200, 20, 20))
}"""
SETTINGS = {
    "One thread each": {"GOMAXPROCS": "1", "OPENBLAS_NUM_THREADS": "1"},
    "As it comes": {},
    "OpenBLAS held at every core": {"OPENBLAS_NUM_THREADS": str(len(os.sched_getaffinity(0)))},
}


def together(program: Path, notebook: Path, variables: dict[str, str]) -> float:
    """Returns the seconds until the last kernel has finished."""
    start = time.perf_counter()
    command = [str(program), "run", str(notebook)]
    kernels = [subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL) for _ in range(KERNELS)]
    if any([kernel.wait() for kernel in kernels]):
        raise SystemExit(f"{notebook.name} failed")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        program, heavy = Path(folder, "eigenpad"), Path(folder, "heavy.ipynb")
        subprocess.run(["go", "build", "-o", program, "./cmd/eigenpad"], cwd=ROOT, check=True)
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(FACTORISATIONS)]), heavy)
        print("| Work | Setting | Seconds | Over one thread each |\n|---|---|--:|--:|")
        for work, notebook in {"The tour": ROOT / "notebooks/01-tour.ipynb", "Factorisations": heavy}.items():
            turns = [[together(program, notebook, variables) for variables in SETTINGS.values()] for _ in range(rounds)]
            medians = [statistics.median(times) for times in zip(*turns, strict=True)]
            for setting, seconds in zip(SETTINGS, medians, strict=True):
                print(f"| {work} | {setting} | {seconds:.2f} | {seconds / medians[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
