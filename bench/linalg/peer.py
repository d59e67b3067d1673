"""NumPy's side of a job, which side.go describes.

With no job, it prints NumPy's version and the OpenBLAS that NumPy loaded.
"""

import json
import sys
import timeit
import warnings
from pathlib import Path

import numpy as np
import scipy.io
import scipy.linalg
import scipy.sparse.linalg
import scipy.special


def step() -> None:
    print(0, flush=True)


def main() -> None:
    if len(sys.argv) == 1:
        maps = Path("/proc/self/maps").read_text().splitlines()
        library = next((line[line.index("/") :] for line in maps if "openblas" in line), "")
        print(json.dumps({"Version": np.__version__, "Library": library}))
        return
    warnings.filterwarnings("ignore", "logm result may be inaccurate")  # the answers are compared anyway
    job = json.loads(sys.argv[1])
    step()
    input()
    names = {"np": np, "la": np.linalg, "sl": scipy.linalg, "sp": scipy.special, "path": job["Table"]}
    names |= {"a": np.load(job["A"]), "b": np.load(job["B"])}
    if matrix := job["Matrix"]:
        names |= {"spl": scipy.sparse.linalg, "sio": scipy.io, "matrix": matrix}
        names["S"] = scipy.sparse.load_npz(f"{matrix}.npz")
    step()
    input()
    answer = eval(job["Expression"], names)
    step()
    input()
    np.save(job["Answer"], answer)
    del answer
    step()
    timer = timeit.Timer(job["Expression"], globals=names)
    for calls in map(int, sys.stdin):
        print(timer.timeit(calls) / calls, flush=True)


if __name__ == "__main__":
    main()
