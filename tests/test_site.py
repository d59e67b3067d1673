"""The kernel in a browser, on the built site."""

import io
import json
import os
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from browser import expect
from harness import ROOT, wait_until
from lite import KERNEL, Lite
from playwright.sync_api import Error
from test_notebooks import COURSE, NOTEBOOKS

# What a lesson says if it is only for an installed kernel.
NOT_HERE = "does not run in a browser"
# The runtime aborts when the heap cannot grow, and these pieces are too small to be checked.
EXHAUST = "var held [][]byte\nfor { held = append(held, make([]byte, 8<<20)) }"


def visit(browser, url):
    with browser.new_page() as page:
        lite = Lite(page, url + "lab/index.html")
        yield lite
        assert [r for r in lite.requests if r.startswith("http") and not r.startswith(url)] == []


@pytest.fixture(scope="module")
def in_chromium(browser, url):
    yield from visit(browser, url)


@pytest.fixture(scope="module")
def in_firefox(firefox, url):
    yield from visit(firefox, url)


@pytest.fixture
def lite(request):
    return request.getfixturevalue(getattr(request, "param", "in_chromium"))


# The main path. test_hybrid.py runs the tour in Firefox.
in_both = pytest.mark.parametrize("lite", ["in_chromium", "in_firefox"], indirect=True)


def outputs(lite):
    return lite.page.locator(".jp-OutputArea")


def test_the_download_is_at_most_10_mb(site):
    (kernel,) = site.glob("extensions/@eigenpad/*/static/*.gzip")
    assert kernel.stat().st_size <= 10_000_000


@pytest.mark.parametrize("name", [n for n in NOTEBOOKS if NOT_HERE not in (COURSE / n).read_text()], ids=str)
def test_course(lite, name):
    lite.open(str(name))
    assert lite.check_course(name)[0]["execution_count"] == 1


def test_kernels_in_go_say_what_they_need(lite):
    lite.create("kernel.ipynb", "fmt.Println(cuda.Run(func(cuda.Thread) {}, cuda.Cover(1)))")
    lite.run_all()
    expect(outputs(lite).first).to_contain_text("need an installed Eigenpad")


@in_both
def test_rich_output_and_the_editor(lite):
    lite.create("editor.ipynb", 'w := linalg.Eigvalsh(linalg.Parse("2 1; 1 2"))\nw', "linalg.Eye(2)")
    lite.run_all()
    expect(outputs(lite).first.locator("img")).to_have_attribute("alt", re.compile("2 real eigenvalues from 1.* to 3"))
    expect(outputs(lite).last.locator("mjx-container")).to_have_count(1)

    code = '"𝛌"; linalg.Eigv'
    reply = lite.ask("requestComplete", {"code": code, "cursor_pos": len(code)})
    assert (reply["matches"], reply["cursor_start"]) == (["Eigvals", "Eigvalsh"], len(code) - 4)
    reply = lite.ask("requestInspect", {"code": "linalg.Eigh", "cursor_pos": 9, "detail_level": 0})
    assert "Hermitian" in reply["data"]["text/plain"]


@in_both
def test_input(lite):
    lite.create("input.ipynb", "var n int\nfmt.Scan(&n)\nn * n")
    lite.page.get_by_role("button", name="Run this cell and advance").click()
    lite.page.locator(".jp-Stdin-input").fill("12")
    lite.page.locator(".jp-Stdin-input").press("Enter")
    expect(outputs(lite).first).to_contain_text("144")


@in_both
def test_a_slider_runs_go(lite):
    source = """display.Interact(func(n int) any {
        fmt.Println("det", linalg.Det(linalg.Eye(n).Mul(0.5)))
        return display.Spectrum(linalg.Eigvalsh(linalg.Eye(n)))
    }, display.Slider("n", 1, 5, 1).At(2))"""
    lite.create("slider.ipynb", source)
    lite.run_all()
    output = outputs(lite).first
    expect(output).to_contain_text("det 0.25")
    lite.page.locator(".noUi-handle").press("ArrowRight")
    expect(output).to_contain_text("det 0.125")
    expect(output.locator("img")).to_have_attribute("alt", re.compile("3 real eigenvalues"))


@in_both
def test_stop_keeps_variables(lite):
    lite.create("stop.ipynb", "x := 42", 'fmt.Println("begun")\nfor {}', "x = 0")
    lite.page.evaluate("() => { window.jupyterapp.commands.execute('notebook:run-all-cells') }")
    expect(outputs(lite).nth(1)).to_contain_text("begun")
    lite.page.get_by_role("button", name="Interrupt the kernel").click()
    expect(outputs(lite).nth(1)).to_contain_text("interrupted")
    assert lite.run("x").result == "42"
    for endless in ["time.Sleep(time.Hour)", "select {}"]:
        cell = lite.begin(f'fmt.Println("begun")\n{endless}')
        lite.page.wait_for_function("cell => cell.outputs.some(m => m.msg_type == 'stream')", arg=cell)
        lite.interrupt()
        assert "interrupted" in lite.finish(cell).error
        assert lite.run("x").result == "42"


def test_an_input_box_goes_when_its_cell_ends(lite):
    abandoned = 'go fmt.Scanln()\nfor { if _, err := os.Stat("go-on"); err == nil { break } }'
    lite.create("boxes.ipynb", abandoned, "fmt.Scanln()", "fmt.Scanln()", "6 * 7")
    endings = [lambda: lite.upload("go-on", b""), lite.interrupt, lambda: lite.page.evaluate(f"{KERNEL}.restart()")]
    box = lite.page.locator(".jp-Stdin-input")

    def run(index):
        lite.page.evaluate("i => window.jupyterapp.shell.currentWidget.content.activeCellIndex = i", index)
        lite.page.get_by_role("button", name="Run this cell and advance").click()

    for index, end in enumerate(endings):
        run(index)
        expect(box).to_have_count(1)
        end()
        expect(box).to_have_count(0)
    run(3)
    expect(outputs(lite).nth(3)).to_contain_text("42")


def test_the_cell_cases_give_their_native_results(lite):
    lite.create("cases.ipynb")
    lines = (ROOT / "kernel/internal/cell/testdata/cases.jsonl").read_text().splitlines()
    for case in map(json.loads, lines):
        lite.run("%reset")
        cells = []
        for i, code in enumerate(case["cells"]):
            if i in case.get("interrupt", []):
                running = lite.begin(code, stop_on_error=False)
                lite.page.wait_for_function(
                    "cell => cell.outputs.some(m => m.msg_type == 'execute_input')", arg=running
                )
                lite.page.wait_for_timeout(700)
                lite.interrupt()
                cells.append(lite.finish(running))
            else:
                cells.append(lite.run(code, stop_on_error=False))
        failed = [i for i, cell in enumerate(cells) if cell.reply["status"] != "ok"]
        assert ("".join(cell.text() for cell in cells), failed) == (case["stdout"], case["errors"]), case["name"]


def test_a_flood_of_displays_arrives_whole_and_in_order(lite):
    lite.create("flood.ipynb")
    cell = lite.run("for i := range 500 { display.Display(display.HTML(fmt.Sprint(i))) }")
    assert [c["data"]["text/html"] for c in cell.contents("display_data")] == [str(i) for i in range(500)]


def test_loops_are_compiled(lite):
    lite.create("compiled.ipynb")
    cell = lite.run("%%profile\ntotal := 0\nfor i := range 100_000_000 { total += i }\nfmt.Println(total)")
    assert "4999999950000000" in cell.text() and "Interpreted" not in cell.text()


def publish(proxy, name, files):
    folder = proxy / "example.com" / name / "@v"
    folder.mkdir(parents=True)
    (folder / "v1.0.0.mod").write_text(files["go.mod"])
    (folder / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
    with zipfile.ZipFile(folder / "v1.0.0.zip", "w") as archive:
        for file, text in files.items():
            archive.writestr(f"example.com/{name}@v1.0.0/{file}", text)


@pytest.fixture
def bundled(site, tmp_path):
    """Gives the site a module and its dependency, and returns what the bundler said."""
    hello = 'package greet\nimport "example.com/words"\nfunc Hello() string { return words.Text }'
    greet = {"go.mod": "module example.com/greet\ngo 1.22\nrequire example.com/words v1.0.0", "greet.go": hello}
    publish(tmp_path, "greet", greet | {"web/web.go": 'package web\nimport _ "net/http"'})
    words = 'package words\nimport _ "embed"\n//go:embed text\nvar Text string'
    publish(tmp_path, "words", {"go.mod": "module example.com/words\ngo 1.22", "words.go": words, "text": "hello"})
    bundler = tmp_path / "bundle"
    subprocess.run(["go", "build", "-o", bundler, "./kernel/internal/modules/bundle"], cwd=ROOT, check=True)
    settings = {"GOPROXY": tmp_path.as_uri(), "GOSUMDB": "off", "GOMODCACHE": str(tmp_path / "cache")}
    environment = os.environ | settings | {"GOFLAGS": "-modcacherw", "GOTOOLCHAIN": "local"}
    (site / "modules").rename(site / "former")
    command = [bundler, site / "modules", "example.com/greet@v1.0.0"]
    yield subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stderr
    shutil.rmtree(site / "modules")
    (site / "former").rename(site / "modules")


def test_bundled_modules_load_on_first_import(lite, bundled):
    assert "cannot import example.com/greet/web, which needs net/http" in bundled
    lite.create("modules.ipynb")
    lite.run("1")
    assert not [r for r in lite.requests if "/modules/" in r]
    assert lite.run('import "example.com/greet"\nfmt.Print(greet.Hello())').text() == "hello"
    assert lite.run("%require example.com/greet@v1.0.0").reply["status"] == "ok"
    assert "has bundled example.com/greet@v1.0.0" in lite.run("%require example.com/greet@v2.0.0").error
    assert "has not bundled example.com/other" in lite.run('import "example.com/other"').error


def test_a_package_in_the_browser_s_files(lite):
    lite.create("own.ipynb")
    lite.run('os.Mkdir("own", 0o755)\n%cd own')
    lite.run("%%writefile go.mod\nmodule own\ngo 1.26")
    lite.run("%%writefile half/half.go\npackage half\nfunc Of(n int) int { return n / 2 }")
    assert lite.run('import "own/half"\nhalf.Of(84)').result == "42"
    cell = lite.run("func TestHalf(t *testing.T) { t.Log(half.Of(3)) }\n%test -v")
    assert "line 1: 1\n--- PASS: TestHalf" in cell.text()


def test_what_a_browser_cannot_do_is_a_cell_error(lite):
    lite.create("limits.ipynb")
    lite.run("x := 42\nfunc down(n int) int { if n == 0 { return 0 }; return 1 + down(n-1) }")
    assert lite.run("down(30000)").result == "30000"
    for code, cause in [
        ("down(-1)", "stack overflow"),
        ("make([]float64, 1<<30)", "cannot allocate"),
        ("linalg.Zeros(30000, 30000)", "memory"),
        ("!ls", "a browser has no shell"),
        ('import "net/http"', "not built into Eigenpad's browser kernel"),
        ("%cd nowhere", "chdir nowhere"),
        ("%device cuda", "cuda"),
    ]:
        assert cause in lite.run(code).error, code
    assert lite.run("x").result == "42"


def test_large_arrays_are_collected_or_refused(lite):
    lite.create("memory.ipynb")
    assert lite.run("x := 42\nfor range 8 { linalg.Zeros(10000, 10000) }").reply["status"] == "ok"
    for piece in ["linalg.Zeros(8000, 8000)", "make([]byte, 1<<29)"]:
        assert "is in use" in lite.run(f"func() {{ var held []any; for {{ held = append(held, {piece}) }} }}()").error
    assert lite.run("x + linalg.Zeros(8000, 8000).NDim()").result == "44"


def test_a_long_sparse_solve_can_be_stopped(lite):
    lite.create("sparse.ipynb")
    lite.run("S, b := sparse.Laplacian1D(1000000), linalg.Ones(1000000)")
    endless = lite.begin('os.WriteFile("begun", nil, 0o644)\nsparse.GMRES(S, b)')
    wait_until(lambda: "begun" in [entry["name"] for entry in lite.contents("get", "")["content"]])
    lite.interrupt()
    assert "interrupted" in lite.finish(endless).error
    assert lite.run("S.NNZ()").result == "2999998"


def test_a_dead_worker_is_reported_and_replaced(lite):
    lite.create("death.ipynb")
    lite.run("x := 42")
    dying, waiting = lite.begin(EXHAUST), lite.begin("x")
    error = lite.finish(dying).error
    assert "KernelCrash: the kernel ran out of memory" in error and "variables and definitions were lost" in error
    assert lite.finish(waiting).reply["status"] == "aborted"
    after = lite.run("6 * 7")
    assert (after.result, after.reply["execution_count"]) == ("42", 3)
    assert "undefined: x" in lite.run("x").error

    # This exhausts the browser's own stack, so Go never learns of it.
    assert "nested too deeply" in lite.run("s := []any{nil}\ns[0] = s\nfmt.Sprint(s)").error
    assert lite.run("6 * 7").result == "42"


def test_a_death_between_cells_is_told_to_the_next(lite):
    lite.create("later.ipynb", "go func() { time.Sleep(300 * time.Millisecond)\n" + EXHAUST + " }()")
    workers = set(lite.page.workers)
    lite.run_all()
    wait_until(lambda: lite.page.evaluate("0") == 0 and set(lite.page.workers) - workers)
    wait_until(lambda: "KernelCrash between cells" in lite.run("1").text("stderr"))


def test_restart_forgets(lite):
    lite.create("restart.ipynb")
    lite.run("x := 42")
    lite.page.evaluate(f"{KERNEL}.restart()")
    assert "undefined: x" in lite.run("x").error


@in_both
def test_arrays_and_bytes_reach_the_file_browser(lite):
    lite.create("folders.ipynb")
    lite.run('os.Mkdir("work", 0o755)')
    lite.create("work/files.ipynb")
    matrix, stream = np.random.default_rng(1).standard_normal((700, 800)), io.BytesIO()
    np.save(stream, matrix)
    lite.upload("work/λ in.npy", stream.getvalue())
    assert lite.run('linalg.Save("out.npy", linalg.Must(linalg.Load("λ in.npy")).T())').reply["status"] == "ok"
    np.testing.assert_array_equal(np.load(io.BytesIO(lite.download("work/out.npy"))), matrix.T)

    awkward = {"latin.txt": b"\xef\xbb\xbfcaf\xe9\r\n", "n.json": b'{"n":  9007199254740993}', "empty.txt": b""}
    awkward["marked.csv"] = "\ufeffλ,1\r\n".encode()
    for name, data in awkward.items():
        lite.upload(f"work/{name}", data)
        lite.run(f'data, _ := os.ReadFile("{name}")\nos.WriteFile("../copy-{name}", data, 0o644)')
        assert lite.download(f"copy-{name}") == data
        expect(lite.page.locator(".jp-DirListing-item", has_text=f"copy-{name}")).to_be_visible()
    names = {f["name"] for f in lite.contents("get", "work", {"content": True})["content"]}
    assert names == {"files.ipynb", "λ in.npy", "out.npy", *awkward}

    for path in (COURSE / "data").iterdir():
        cell = lite.run(f'data, _ := os.ReadFile("../data/{path.name}")\nfmt.Printf("%x", data)')
        assert bytes.fromhex(cell.text()) == path.read_bytes()

    # A file that is left open still arrives, and does not hide a later upload.
    lite.run('f, _ := os.Create("open.txt")\nfmt.Fprint(f, "first")')
    wait_until(lambda: lite.download("work/open.txt") == b"first")
    lite.upload("work/open.txt", b"second")
    assert lite.run('data, _ := os.ReadFile("open.txt")\nfmt.Print(string(data))').text() == "second"


def test_uploads_keep_their_names_and_bytes(lite):
    lite.create("uploads.ipynb")
    table = "a,b\r\n1,2\r\n"
    files = {
        "top 10%.csv": table.encode(),
        "a%20b.csv": table.encode("utf-8-sig"),
        "wide.csv": table.encode("utf-16"),
        "western.txt": "café".encode("latin-1"),
        "exact.json": b'{"n":  9007199254740993}',
        "no-extension": b"\xff\x00",
        "in chunks.tsv": ("1\t2\n" * 150_000).encode("utf-16"),
    }
    lite.press_upload(files)
    for name, data in files.items():
        cell = lite.run(
            f'data, _ := os.ReadFile("{name}")\nfmt.Printf("%d %x", len(data), data[max(len(data)-99, 0):])'
        )
        assert (cell.text(), lite.download(name)) == (f"{len(data)} {data[-99:].hex()}", data), name
    for name in ("top 10%.csv", "wide.csv"):
        assert lite.run(f'linalg.Must(linalg.Load("{name}")).Sum().Float()').result == "3"
    with pytest.raises(Error, match="not UTF-8 text"):
        lite.contents("get", "wide.csv", {"content": True, "format": "text"})

    moves = """fmt.Println(os.Mkdir("5%", 0o755), os.Rename("top 10%.csv", "5%/#1%.csv"), os.Rename("5%", "6%"))
        fmt.Println(filepath.Glob("*%/*"))"""
    assert lite.run(moves).text() == "<nil> <nil> <nil>\n[6%/#1%.csv] <nil>\n"
    assert lite.download("6%/#1%.csv") == table.encode()
    assert lite.run("fmt.Print(os.RemoveAll(`6%`))").text() == "<nil>"


def test_a_kernel_follows_its_notebook(lite):
    def directory():
        return lite.run("dir, _ := os.Getwd()\nfmt.Print(dir)").text()

    lite.create("moving.ipynb")
    lite.run('x := 42\nos.Mkdir("there", 0o755)')
    lite.contents("rename", "moving.ipynb", "there/moving.ipynb")
    wait_until(lambda: directory() == "/there")
    lite.contents("rename", "there", "yonder")
    wait_until(lambda: directory() == "/yonder")

    # A namesake in another folder gets a kernel of its own.
    lite.create("moving.ipynb", beside=True)
    assert directory() == "/"
    lite.open("yonder/moving.ipynb", beside=True)
    assert lite.run("x").result == "42"
    lite.page.evaluate(f"{KERNEL}.restart()")
    assert directory() == "/yonder"


def test_writefile_reaches_the_file_browser(lite):
    lite.create("writefile.ipynb")
    assert lite.run("%%writefile written/λ.txt\n one").text() == "Wrote written/λ.txt\n"
    assert lite.run("%%writefile -a written/λ.txt\ntwo").reply["status"] == "ok"
    assert lite.download("written/λ.txt") == b" one\ntwo\n"


def test_saved_files_open_in_the_editors(lite):
    lite.create("viewers.ipynb")
    lite.run('os.WriteFile("notes", []byte("λ = 2"), 0o644)\ndisplay.Line([]int{1, 2}).Save("line.png")')
    lite.page.locator(".jp-DirListing-item", has_text="notes").dblclick()
    expect(lite.page.locator(".jp-FileEditor")).to_contain_text("λ = 2")
    lite.page.locator(".jp-DirListing-item", has_text="line.png").dblclick()
    lite.page.wait_for_function("document.querySelector('.jp-ImageViewer img')?.naturalWidth > 100")


FILE_CALLS = """
func say(v ...any) { fmt.Println(strings.ToLower(fmt.Sprintln(v...))) }
func show(name string) { b, err := os.ReadFile(name); say(strconv.Quote(string(b)), err) }
say(os.MkdirAll("a/b", 0o755), os.Mkdir("a", 0o755), os.Mkdir("x/y", 0o755), os.WriteFile("x/f", nil, 0o644))
f, _ := os.Create("a/b/f")
f.WriteString("0123456789")
show("a/b/f")
f.Seek(2, 0); f.WriteString("ab"); f.Truncate(6); f.WriteAt([]byte("z"), 8)
say(f.Close())
show("a/../a/b/f")
f, _ = os.OpenFile("a/b/f", os.O_WRONLY|os.O_APPEND, 0)
say(os.Rename("a/b/f", "a/b/g"))
f.WriteString("end"); f.Close()
say(os.Rename("a/b", "a/c"), os.Remove("a/c"), os.Chdir("a/c/g"), os.Chdir("none"), os.Chdir("a/c"))
show("g"); show("f"); show(".")
_, err := os.OpenFile("g", os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
info, _ := os.Stat("g")
say(err, info.Size(), info.IsDir(), os.WriteFile("g", []byte("s"), 0o644), os.WriteFile(".", nil, 0o644))
show("g")
os.Chdir("../..")
say(filepath.Glob("a/*/*"))
say(os.RemoveAll("a"))
_, err = os.Stat("a")
say(errors.Is(err, fs.ErrNotExist))
"""


def test_files_behave_as_they_do_natively(lite, kernel):
    lite.create("calls.ipynb")
    ours, native = lite.run(FILE_CALLS), kernel.run(FILE_CALLS)
    assert ours.reply["status"] == native.reply["status"] == "ok"
    assert ours.text() == native.text()
