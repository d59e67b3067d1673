"""A kernel under the control of the real jupyter_client."""

import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from jupyter_client.manager import KernelManager

ROOT = Path(__file__).parent.parent
TIMEOUT = 60


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass
class Cell:
    reply: dict
    outputs: list

    def contents(self, kind):
        return [m["content"] for m in self.outputs if m["msg_type"] == kind]

    def text(self, stream="stdout"):
        return "".join(c["text"] for c in self.contents("stream") if c["name"] == stream)

    @property
    def result(self):
        assert self.reply["status"] == "ok", self.reply
        (content,) = self.contents("execute_result")
        return content["data"]["text/plain"]

    @property
    def error(self):
        assert self.reply["status"] == "error", self.reply
        (content,) = self.contents("error")
        return "\n".join(content["traceback"])


class Kernel:
    def __init__(self, log, **options):
        self.log = log
        self.stderr = log.open("w")
        self.manager = KernelManager(kernel_name="eigenpad", **options)
        self.manager.start_kernel(stderr=self.stderr)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(TIMEOUT)

    def close(self):
        self.client.stop_channels()
        if self.manager.has_kernel:
            self.manager.shutdown_kernel(now=True)
        self.stderr.close()

    @property
    def processes(self):
        parent = psutil.Process(self.manager.provisioner.pid)
        return [parent, *parent.children(recursive=True)]

    @property
    def memory(self):
        return sum(p.memory_info().rss for p in self.processes)

    def messages(self, request):
        """Yields what is published for a cell, up to its idle status."""
        while True:
            m = self.client.get_iopub_msg(timeout=TIMEOUT)
            # The manager's requests can have the same ids as the client's.
            parent = m["parent_header"]
            if (parent.get("msg_id"), parent.get("msg_type")) == (request, "execute_request"):
                if m["content"].get("execution_state") == "idle":
                    return
                if m["msg_type"] not in ("status", "execute_input"):
                    yield m

    def reply(self, request):
        while True:
            m = self.client.get_shell_msg(timeout=TIMEOUT)
            if m["parent_header"]["msg_id"] == request:
                return m["content"]

    def finish(self, request):
        outputs = list(self.messages(request))
        return Cell(self.reply(request), outputs)

    def run(self, code, **options):
        return self.finish(self.client.execute(code, **options))

    def begin(self, code):
        """Starts a cell and returns once it is running."""
        request = self.client.execute('fmt.Println("begun")\n' + code)
        assert next(self.messages(request))["content"]["text"].startswith("begun")
        return request
