"""NumPy's side of the benchmark: times the expressions that main.go sends.

It first prints NumPy's version and the OpenBLAS that NumPy loaded. Then, for each
line of JSON, it saves the expression's value and prints the seconds that one
evaluation took.
"""

import json
import sys
import timeit
from pathlib import Path

import numpy as np


def loaded_openblas() -> str:
    """Return the library's path, or nothing where the system does not tell."""
    maps = Path("/proc/self/maps")
    lines = maps.read_text().splitlines() if maps.exists() else []
    return next((line[line.index("/") :] for line in lines if "openblas" in line), "")


def main() -> None:
    print(json.dumps({"Version": np.__version__, "Library": loaded_openblas()}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        names = {"np": np, "la": np.linalg, **np.load(request["Inputs"])}
        np.save(request["Answer"], eval(request["Expression"], names))
        calls = request["Calls"]
        print(timeit.timeit(request["Expression"], globals=names, number=calls) / calls, flush=True)


if __name__ == "__main__":
    main()
