"""A notebook in Chromium, on the device that `eigenpad serve` lends."""

import re
import subprocess
from urllib.parse import urlsplit

import pytest
from conftest import missing
from harness import ROOT
from host import lend
from lite import Lite, serve

# The largest eigenvalue of the second-difference matrix, less its closed form.
ERROR = """n := 40
A := linalg.Eye(n).Mul(2).Sub(linalg.Diag(linalg.Ones(n-1), linalg.Offset(-1)))
w, _ := linalg.Eigh(A, linalg.Lower)
w.Max().Float() - 2 - 2*math.Cos(math.Pi/float64(n+1))"""


@pytest.fixture(scope="module")
def double():
    """The environment in which CUDA is the test double."""
    command = ["go", "test", "-v", "-count=1", "./cuda/internal/cudatest"]
    log = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    if not (found := re.search("the double is in (.*)", log)):
        missing("the CUDA test double is not built; see `make cuda-env`")
    return {"EIGENPAD_CUDA_PATH": found[1], "XDG_CACHE_HOME": found[1]}


def test_the_link_opens_a_notebook_on_the_gpu(eigenpad, browser, site, double):
    with lend(eigenpad, "--site", site, **double) as host, browser.new_page() as page:
        assert host.banner.startswith("Lending cuda:0")
        lite = Lite(page, host.link)
        lite.create("hybrid.ipynb")
        assert "token" not in page.url

        assert "cuda:0" in lite.run("%device host").text()
        assert abs(float(lite.run(ERROR).result)) < 1e-13
        assert "ws://127.0.0.1" in lite.run("w.Describe()").result


def test_another_site_needs_leave_and_survives_the_host(eigenpad, browser, site):
    with serve(site) as url, browser.new_page() as page:
        lite = Lite(page, url + "lab/index.html")
        lite.create("elsewhere.ipynb")
        lite.run("local := linalg.Vector(1, 2)")
        with lend(eigenpad, "--token", "t0ken") as host:
            assert "--origin" in lite.run(f"%device {host.device}").error
        options = ("--token", "t0ken", "--origin", url)
        for _ in range(2):
            with lend(eigenpad, *options, port=urlsplit(host.device).port):
                assert abs(float(lite.run(f"%device {host.device}\n" + ERROR).result)) < 1e-13
            assert "is gone" in lite.run("w.Sum().Float()").error
            assert lite.run("local.Sum().Float()").result == "3"
