"""A PDF through nbconvert and XeLaTeX, and homework through nbgrader."""

import csv
import re
import shutil
import subprocess
import sys

import nbconvert
import nbformat
import pytest
from conftest import missing
from gallery import write
from harness import ROOT, TIMEOUT

TEXT = r"σₖ ≤ ‖Aᵀ‖ & 5% #1 a_b {x} $ \c"
RESULTS = [
    f"text := `{TEXT}`\ndisplay.Table(text, []string{{text}}, `n`, []float64{{1e-7}})",
    "display.Row(text, linalg.Eye(2), `plain`, []int{1, 2})",
    "display.Line(text, []int{1, 2}).Title(text)",
    "display.Check(text, true)",
    "linalg.LU(gallery.Hilbert(3))",
    "linalg.Eigh(gallery.Hilbert(3))",
    "gallery.Hilbert(30)",
    "display.Table(linalg.Arange(0, 120, 1).Reshape(60, 2))",
    'steps.Eig("1 1; 1 0")',
    'steps.Jacobi("4 1; 1 3", 2)',
    "%%profile\nlinalg.Inv(linalg.Eye(3))",
    'display.Surface([]int{0, 1}, []int{0, 1}, "0 1; 1 0")',
    'display.Interact(func(n int) any { fmt.Println("order", n); return linalg.Eye(n) }, display.Slider("n", 1, 3, 1))',
]


def typeset(path, **options):
    """Returns the text of a notebook's PDF, and XeLaTeX's log."""
    if not shutil.which("xelatex"):
        missing("XeLaTeX is not on the PATH")
    source, resources = nbconvert.LatexExporter(**options).from_filename(str(path))
    for name, content in (resources["outputs"] | {"out.tex": source.encode()}).items():
        (path.parent / name).write_bytes(content)
    run = {"cwd": path.parent, "capture_output": True, "text": True, "timeout": 2 * TIMEOUT}
    done = subprocess.run(["xelatex", "-interaction=nonstopmode", "out.tex"], **run)
    assert done.returncode == 0, done.stdout[-3000:]
    return subprocess.run(["pdftotext", "out.pdf", "-"], **run).stdout, (path.parent / "out.log").read_text()


def test_every_kind_of_result_is_typeset_by_nbconverts_own_template(eigenpad, tmp_path):
    path = write(tmp_path / "results.ipynb", RESULTS)
    subprocess.run([eigenpad, "run", path, "-o", path], check=True, stdout=subprocess.DEVNULL)
    text, log = typeset(path, exclude_input=True)
    assert "Missing character" not in log
    for part in ["& 5% #1", "Correct", "are a basis", "eigenvectors", "30×30 float64", "119", "order 1", "transferred"]:
        assert part in text


def test_a_lessons_pdf_has_every_glyph(tmp_path):
    path = tmp_path / "svd.ipynb"
    lesson = nbformat.read(ROOT / "notebooks/09-svd.ipynb", as_version=4)
    lesson.cells += [nbformat.v4.new_code_cell("// in code: σₖ"), nbformat.v4.new_markdown_cell("In prose: σₖ")]
    nbformat.write(lesson, path)
    text, log = typeset(path, template_name="eigenpad")
    assert "Missing character" not in log and text.count("σₖ") >= 2


STUB = re.compile(r'// YOUR CODE HERE\n\s*panic\("not implemented"\)')
PROJECT = "return A.MatMul(linalg.Lstsq(A, b).X)"
STEADY = "return linalg.MatrixPower(P, 500).Col(0)"
# Each student's two answers, with the score and a part of the feedback.
SUBMISSIONS = {
    "right": ((PROJECT, STEADY), 5, "Correct: it works for six states"),
    "wrong": (("return A.MatMul(A.T().MatMul(b))", STEADY), 3, "not yet: the columns need not be orthonormal"),
    "endless": (("for {}", STEADY), 3, "interrupted"),
    "broken": ((PROJECT, "return P +"), 2, "undefined: steadyState"),
}


@pytest.fixture
def nbgrader(tmp_path):
    course = shutil.copytree(ROOT / "examples/marking", tmp_path / "course")

    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        done = subprocess.run(command, cwd=course, capture_output=True, text=True, timeout=3 * TIMEOUT)
        assert done.returncode == 0, done.stderr
        return course

    return nbgrader


def test_homework_is_set_marked_and_returned(nbgrader):
    course = nbgrader("generate_assignment", "ps1")
    handout = (course / "release/ps1/problems.ipynb").read_text()
    assert not re.search("SOLUTION|HIDDEN|slanted|linalg.QR|it is singular", handout)
    for student, (answers, _, _) in SUBMISSIONS.items():
        notebook = nbformat.reads(handout, as_version=4)
        for cell, answer in zip([c for c in notebook.cells if STUB.search(c.source)], answers, strict=True):
            cell.source = STUB.sub(answer, cell.source)
        (course / "submitted" / student / "ps1").mkdir(parents=True)
        nbformat.write(notebook, course / "submitted" / student / "ps1/problems.ipynb")
    nbgrader("autograde", "ps1", "--Execute.timeout=4")
    nbgrader("generate_feedback", "ps1")
    nbgrader("export")
    with (course / "grades.csv").open() as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {student: score for student, (_, score, _) in SUBMISSIONS.items()}
    for student, (_, _, feedback) in SUBMISSIONS.items():
        assert feedback in (course / "feedback" / student / "ps1/problems.html").read_text()
