"""Whole notebooks, through nbclient and through `eigenpad run`."""

import shutil
import subprocess

import nbformat
import pytest
from harness import ROOT, TIMEOUT
from nbclient import NotebookClient
from test_lifecycle import MAP_RACE

COURSE = ROOT / "notebooks"
NOTEBOOKS = sorted(p.relative_to(COURSE) for p in COURSE.rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts)


def with_nbclient(path):
    notebook = nbformat.read(path, as_version=4)
    options = {"coalesce_streams": True, "resources": {"metadata": {"path": str(path.parent)}}}
    return NotebookClient(notebook, kernel_name="eigenpad", timeout=5 * TIMEOUT, **options).execute()


def with_run(eigenpad, path, *flags):
    out = path.with_suffix(".out")
    command = [eigenpad, "run", path, "-o", out, *flags]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10 * TIMEOUT)
    notebook = nbformat.read(out, as_version=4)
    nbformat.validate(notebook)
    return done, notebook


def write(path, *sources):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources]), path)
    return path


def kinds(notebook):
    return [[(o.output_type, sorted(o.get("data", ()))) for o in c.get("outputs", ())] for c in notebook.cells]


@pytest.mark.parametrize("name", NOTEBOOKS, ids=str)
def test_course(eigenpad, tmp_path, name):
    path = shutil.copytree(COURSE, tmp_path / "notebooks") / name
    done, notebook = with_run(eigenpad, path)
    assert done.returncode == 0, done.stderr
    assert kinds(notebook) == kinds(with_nbclient(path))


def test_the_example_with_a_local_package(eigenpad, tmp_path):
    path = shutil.copytree(ROOT / "examples/local-package", tmp_path / "example") / "walk.ipynb"
    done, notebook = with_run(eigenpad, path)
    assert done.returncode == 0, done.stderr
    assert "--- PASS: TestRing" in done.stdout
    assert kinds(notebook) == kinds(nbformat.read(path, as_version=4))


def test_run_saves_what_nbclient_saves(eigenpad, tmp_path):
    (tmp_path / "data.txt").write_text("beside the notebook")
    path = write(
        tmp_path / "n.ipynb",
        'text, _ := os.ReadFile("data.txt")\nfmt.Println(string(text))\nfmt.Println("λ <b>")',
        "",
        'display.Display(display.HTML("<i>a</i>\\n<i>b</i>"))\nfmt.Fprintln(os.Stderr, "careful")\n6 * 7',
    )
    done, ours = with_run(eigenpad, path)
    assert (done.returncode, done.stderr) == (0, "careful\n")
    assert done.stdout.startswith("beside the notebook\nλ <b>\n") and done.stdout.endswith("\n42\n")
    theirs = with_nbclient(path)
    assert [(c.execution_count, c.outputs) for c in ours.cells] == [
        (c.execution_count, c.outputs) for c in theirs.cells
    ]
    assert ours.metadata.language_info == theirs.metadata.language_info


@pytest.mark.parametrize(
    ("code", "cause"), [('panic("oops")', "oops"), (MAP_RACE, "used a map")], ids=["panic", "abort"]
)
def test_run_stops_at_a_failed_cell(eigenpad, tmp_path, monkeypatch, code, cause):
    monkeypatch.setenv("GOMAXPROCS", "4")
    done, notebook = with_run(eigenpad, write(tmp_path / "n.ipynb", "1", code, "3"))
    assert (done.returncode, done.stdout) == (1, "1\n")
    assert cause in done.stderr and "cell 2 failed" in done.stderr
    assert "runtime." not in done.stderr
    assert [[o.output_type for o in c.outputs] for c in notebook.cells] == [["execute_result"], ["error"], []]


def test_run_can_limit_each_cell_and_go_on(eigenpad, tmp_path):
    path = write(tmp_path / "n.ipynb", "x := 1", "for {}", "undefined", "x + 1")
    done, notebook = with_run(eigenpad, path, "--timeout", "2s", "--allow-errors")
    assert (done.returncode, done.stdout) == (0, "2\n")
    errors = [[o.ename for o in c.outputs if o.output_type == "error"] for c in notebook.cells]
    assert errors == [[], ["interrupted", "timeout"], ["compile error"], []]
    done, _ = with_run(eigenpad, write(path, "time.Sleep(time.Hour)", "1"), "--timeout", "200ms")
    assert (done.returncode, done.stdout) == (1, "")
    assert "cell 1 took more than 200ms" in done.stderr
