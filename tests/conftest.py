"""Builds Eigenpad and installs it where only these tests find it."""

import os
import subprocess

import pytest
from harness import ROOT, Kernel


@pytest.fixture(scope="session", autouse=True)
def eigenpad(tmp_path_factory):
    """The installed program. The one that installed it is gone, as after `go run`."""
    home = tmp_path_factory.mktemp("jupyter")
    built = home / "built"
    subprocess.run(["go", "build", "-o", built, "./cmd/eigenpad"], cwd=ROOT, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_DATA_DIR", str(home))
        patch.setenv("JUPYTER_PATH", str(home), prepend=os.pathsep)
        subprocess.run([built, "install", "--user"], check=True)
        built.unlink()
        yield home / "kernels" / "eigenpad" / "eigenpad"


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kernels = []

    def start(**options):
        kernels.append(Kernel(tmp_path / f"log{len(kernels)}", **options))
        return kernels[-1]

    yield start
    for kernel in kernels:
        kernel.close()


@pytest.fixture
def kernel(start):
    return start()
