"""The course's exercises: each check fails as set, and passes with the solution below it."""

import re
import shutil

import nbformat
import pytest
from test_notebooks import COURSE, NOTEBOOKS, with_run

CHECK = "\n\n// The check\n"


def verdict(cell):
    return cell.outputs[-1].data["text/plain"].partition(":")[0]


@pytest.mark.parametrize("name", NOTEBOOKS, ids=str)
def test_solutions_pass(eigenpad, tmp_path, name):
    path = shutil.copytree(COURSE, tmp_path / "notebooks") / name
    notebook = nbformat.read(path, as_version=4)
    cells, exercises = [], []
    for cell, following in zip(notebook.cells, [*notebook.cells[1:], None], strict=True):
        cells.append(cell)
        if "exercise" in cell.metadata.get("tags", ()):
            (solution,) = re.findall(r"```go\n(.*)\n```", following.source, re.DOTALL)
            exercises.append(len(cells) - 1)
            cells.append(nbformat.v4.new_code_cell(solution + CHECK + cell.source.split(CHECK)[1]))
    notebook.cells = cells
    nbformat.write(notebook, path)
    done, notebook = with_run(eigenpad, path)
    assert done.returncode == 0, done.stderr
    assert {(verdict(notebook.cells[i]), verdict(notebook.cells[i + 1])) for i in exercises} == {
        ("✗ Not yet", "✓ Correct")
    }
    assert not [o for c in notebook.cells for o in c.get("outputs", ()) if "✗" in str(o) and c.metadata == {}]
