"""A native kernel on a device that `eigenpad serve` lends."""

import subprocess
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest
from harness import wait_until
from host import lend

LARGEST = 'linalg.Eigvalsh(linalg.Parse("2 1; 1 2")).Max().Float()'


def test_the_host_goes_and_comes_back(eigenpad, kernel):
    with lend(eigenpad, "--device", "cpu", EIGENPAD_TOKEN="s3cret&more") as host:
        kernel.run("local := linalg.Vector(1, 2)")
        connected = kernel.run(f"%device {host.device}\nthere := linalg.Eye(3)\nthere.Describe()")
        assert "ws://127.0.0.1" in connected.result
        assert float(kernel.run(LARGEST).result) == pytest.approx(3, abs=1e-14)
        refused = kernel.run(f"%device {host.device}x")
        assert "token is wrong" in refused.error
        host.process.terminate()
        assert "s3cret" not in host.process.stderr.read() + str(connected) + str(refused) + kernel.log.read_text()
    assert "is gone" in kernel.run("there.Sum().Float()").error
    assert kernel.run("local.Sum().Float()").result == "3"
    with lend(eigenpad, "--token", "s3cret&more", port=urlsplit(host.device).port):
        assert float(kernel.run(f"%device {host.device}\n{LARGEST}").result) == pytest.approx(3, abs=1e-14)


def test_tokens_are_random(eigenpad):
    with lend(eigenpad) as one, lend(eigenpad) as other:
        tokens = {urlsplit(host.device).query.removeprefix("token=") for host in (one, other)}
    assert [len(token) for token in tokens] == [26, 26]


def test_memory_returns_when_a_client_leaves(eigenpad, kernel):
    with lend(eigenpad, "--device", "cpu", "--memory", "500") as host:
        server = psutil.Process(host.process.pid)
        idle = server.memory_info().rss
        assert kernel.run(f"%device {host.device}\na := linalg.Ones(40_000_000)\na.Max().Int()").result == "1"
        assert server.memory_info().rss > idle + 300e6
        assert "lends each client 500" in kernel.run("a.Add(1)").error
        kernel.manager.shutdown_kernel(now=True)
        wait_until(lambda: server.memory_info().rss < idle + 50e6)


def test_tls_and_the_host_variable(eigenpad, start, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with lend(eigenpad, "--tls-cert", certificate, "--tls-key", key) as host:
        monkeypatch.setenv("EIGENPAD_HOST", host.device)
        assert "certificate" in start().run("%device host").error
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        cell = start().run(f"%device host\n{LARGEST}")
        assert cell.text().startswith("wss://127.0.0.1")
        assert float(cell.result) == pytest.approx(3, abs=1e-14)


def test_only_the_site_is_served(eigenpad, tmp_path):
    (tmp_path / "site/lab").mkdir(parents=True)
    (tmp_path / "site/lab/index.html").write_text("the site")
    (tmp_path / "private").write_text("not the site")
    (tmp_path / "site/link").symlink_to(tmp_path / "private")
    with lend(eigenpad, "--site", tmp_path / "site") as host:
        assert urlopen(host.link).read() == b"the site"
        for path in ("link", "../private"):
            with pytest.raises(HTTPError):
                urlopen(f"http://{urlsplit(host.link).netloc}/{path}")
    refused = subprocess.run([eigenpad, "serve", "--site", tmp_path], capture_output=True, text=True)
    assert (refused.returncode, "is not a site" in refused.stderr) == (1, True)
