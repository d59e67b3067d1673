"""The cells of docs/gallery.md. As a program, it redraws their pictures."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import nbformat
from browser import chromium, command, jupyterlab
from harness import ROOT

DOCS = ROOT / "docs"
ENTRIES = re.findall(r"```go\n(.*?)\n```\n\n!\[.*?\]\((.*?)\)", (DOCS / "gallery.md").read_text(), re.DOTALL)


def write(path, sources):
    """Writes a notebook that has the course's data beside it."""
    shutil.copytree(ROOT / "notebooks" / "data", path.parent / "data", dirs_exist_ok=True)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.metadata.kernelspec = {"name": "eigenpad", "display_name": "Eigenpad", "language": "go"}
    nbformat.write(notebook, path)
    return path


def redraw(home):
    eigenpad = home / "eigenpad"
    os.environ["JUPYTER_DATA_DIR"] = os.environ["JUPYTER_PATH"] = str(home / "jupyter")
    subprocess.run(["go", "build", "-o", eigenpad, "./cmd/eigenpad"], cwd=ROOT, check=True)
    subprocess.run([eigenpad, "install", "--user"], check=True)
    path = write(home / "root" / "gallery.ipynb", [source for source, _ in ENTRIES])
    subprocess.run([eigenpad, "run", path, "-o", path], check=True, stdout=subprocess.DEVNULL)
    cells = nbformat.read(path, as_version=4).cells
    with chromium() as browser, jupyterlab(browser, path.parent, home) as lab:
        page = lab.open(path.name, viewport={"width": 1300, "height": 900})
        command(page, "notebook:run-all-cells")
        page.add_style_tag(content=".jp-OutputPrompt {display: none} .jp-OutputArea {width: fit-content}")
        for i, (_, name) in enumerate(ENTRIES):
            (DOCS / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".svg"):
                (DOCS / name).write_text(cells[i].outputs[0].data["image/svg+xml"])
            else:
                page.locator(".jp-OutputArea").nth(i).screenshot(path=DOCS / name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        redraw(Path(folder))
