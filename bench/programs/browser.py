"""Times run.py's programs in Chromium: in a cell, and as Go's compiler builds them for WebAssembly.

It needs `make site`. Every run is a fresh Web Worker, and its start-up is not timed.
"""

import argparse
import os
import re
import shutil
import statistics
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from run import PROGRAMS, ROOT, Program, Run, agree, build, cells_of, parse, print_row

LIB = ROOT / "install" / "lite" / "lib"

# The engine compiles each of the kernel's own functions when it is first called, which is start-up.
WARM_UP = "for i := range 3 { fmt.Print(strings.Repeat(fmt.Sprint(math.Cos(float64(i))), 0)) }"

# It runs a job, which is a program or the kernel with some cells, and answers with all that was printed.
WORKER = """
import "./wasm_exec.js";
import "./machine.js";
onmessage = async ({data: {file, argv, env, cells}}) => {
    let printed = "";
    const go = Object.assign(new Go(), {argv, env});
    const response = await fetch(file, {cache: "no-store"});
    const body = cells ? response.body.pipeThrough(new DecompressionStream("gzip")) : response.body;
    const {instance} = await WebAssembly.instantiate(await new Response(body).arrayBuffer(), go.importObject);
    if (!cells) {
        console.log = line => printed += line + "\\n";
        await go.run(instance);
        return postMessage(printed);
    }
    const {port1, port2} = new MessageChannel();
    const next = () => {
        const header = {msg_id: String(cells.length), msg_type: "execute_request"};
        port1.postMessage(JSON.stringify({channel: "shell", header, content: {code: cells.shift()}}));
    };
    port1.onmessage = ({data}) => {
        const {header, content} = JSON.parse(data);
        printed += header.msg_type === "stream" ? content.text : header.msg_type === "error" ? content.evalue : "";
        if (content.execution_state === "idle") cells.length ? next() : postMessage(printed);
    };
    globalThis.eigenpad = {port: port2, count: 0};
    next();
    go.run(instance);
};
"""
RUN = """job => new Promise((resolve, reject) => {
    const worker = new Worker("worker.js", {type: "module"});
    worker.onmessage = ({data}) => { worker.terminate(); resolve(data); };
    worker.onerror = event => reject(event.message);
    worker.postMessage(job);
})"""


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def measure(program: Program, args: argparse.Namespace, folder: Path, page: Page) -> tuple[float, float]:
    """Returns the best times of the cell and of Go, in milliseconds."""
    n = program.n(args.scale)
    binary = build(program.source(), folder)
    compiled = {"file": binary.name, "argv": ["program", str(n)], "env": {}}
    kernel = {"file": "kernel.gzip", "argv": ["kernel"], "env": {"EIGENPAD_COMPILE": args.compile}}
    cell = kernel | {"cells": [WARM_UP, *cells_of(program.source(), n)]}
    sides: list[list[Run]] = [[parse(page.evaluate(RUN, job)) for _ in range(args.runs)] for job in (cell, compiled)]
    if not all(agree(run.answer, sides[1][0].answer) for runs in sides for run in runs):
        raise SystemExit(f"{program.name}: the answers differ: {sides}")
    return min(run.ms for run in sides[0]), min(run.ms for run in sides[1])


def report(args: argparse.Namespace, folder: Path, page: Page) -> None:
    print_row("Program", "n", "Cell, ms", "Go, ms", "Cell / Go")
    print_row(*["---"] * 5)
    ratios = []
    for program in PROGRAMS:
        if args.only.search(program.name):
            cell, go = measure(program, args, folder, page)
            ratios.append(cell / go)
            print_row(program.name, f"{program.n(args.scale):,}", f"{cell:.0f}", f"{go:.0f}", f"{cell / go:.2f}")
    print_row("Geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.2f}")


@contextmanager
def serving() -> Iterator[tuple[Path, Page]]:
    """Serves a folder that holds the kernel and the worker, and opens it in Chromium."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium or not (LIB / "kernel.gzip").exists():
        raise SystemExit("this needs Chromium on the PATH, and `make site`")

    with (
        tempfile.TemporaryDirectory() as temporary,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=temporary)) as server,
        sync_playwright() as playwright,
    ):
        folder = Path(temporary)
        for name in ("kernel.gzip", "wasm_exec.js", "machine.js"):
            shutil.copy(LIB / name, folder)
        (folder / "worker.js").write_text(WORKER)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        print(f"Chromium {browser.version}")
        yield folder, page
        server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=3, help="multiplies the work; 0.02 suits the interpreter")
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEXP", help="programs whose names match")
    parser.add_argument("--runs", type=int, default=2, help="runs of each side, of which the best counts")
    parser.add_argument("--compile", choices=["off", "auto", "all"], default="auto", help="the kernel's mode")
    args = parser.parse_args()
    os.environ.update(GOOS="js", GOARCH="wasm")
    with serving() as (folder, page):
        report(args, folder, page)


if __name__ == "__main__":
    main()
