"""The course's exercises: each check fails as set and with a wrong answer, and passes with a right one."""

import re
import shutil

import nbformat
import pytest
from answers import ANSWERS
from test_notebooks import COURSE, NOTEBOOKS, with_run

CHECK = "\n\n// The check\n"
RIGHT, WRONG = "✓ Correct", "✗ Not yet"


def verdict(cell):
    return "".join(cell.outputs[-1].data["text/plain"]).partition(":")[0]


@pytest.mark.parametrize("name", NOTEBOOKS, ids=str)
def test_checks_tell_right_from_wrong(eigenpad, tmp_path, name):
    path = shutil.copytree(COURSE, tmp_path / "notebooks") / name
    notebook = nbformat.read(path, as_version=4)
    answers = list(ANSWERS[name.name[:2]])
    cells, expected = [], {}
    for cell, following in zip(notebook.cells, [*notebook.cells[1:], None], strict=True):
        cells.append(cell)
        if "exercise" not in cell.metadata.get("tags", ()):
            continue
        expected[len(cells) - 1] = WRONG
        solutions = re.findall(r"```go\n(.*)\n```", following.source, re.DOTALL)
        right, wrong = answers.pop(0)
        for outcome, attempts in [(RIGHT, solutions + right), (WRONG, wrong)]:
            for attempt in attempts:
                expected[len(cells)] = outcome
                cells.append(nbformat.v4.new_code_cell(attempt + CHECK + cell.source.split(CHECK)[1]))
        assert len(solutions) == 1
    assert expected and not answers
    notebook.cells = cells
    nbformat.write(notebook, path)
    done, notebook = with_run(eigenpad, path)
    assert done.returncode == 0, done.stderr
    assert [cells[i].source for i, outcome in expected.items() if verdict(notebook.cells[i]) != outcome] == []
    assert not [c for i, c in enumerate(notebook.cells) if i not in expected and "✗" in str(c.get("outputs"))]
