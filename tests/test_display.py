"""What a reader sees: in JupyterLab, trusted or not, and after nbconvert."""

import re
import subprocess
from urllib.parse import quote

import nbconvert
import pytest
from browser import READY, command, expect, jupyterlab
from gallery import ENTRIES, write
from harness import wait_until

TEXT = r"<b>$x_1$</b> \(y\) & 5% }"
TEXT_CELLS = [
    f"text := `{TEXT}`\ndisplay.Table(text, []string{{text}})",
    "display.Equation(text, linalg.Eye(1))",
    "display.Line(text, []int{1, 2}).Title(text)",
]
# The brightness of an image's corner, as the browser paints it on this page.
PAPER = """async image => {
    const bitmap = await createImageBitmap(new Blob([new Uint8Array(image)]));
    const canvas = new OffscreenCanvas(8, 8).getContext("2d");
    canvas.drawImage(bitmap, 0, 0);
    return canvas.getImageData(3, 3, 1, 1).data[1];
}"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with jupyterlab(browser, tmp_path_factory.mktemp("root"), tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="module")
def executed(eigenpad, lab):
    """The gallery with its outputs. Jupyter did not run it, so it is not trusted."""
    path = write(lab.root / "gallery.ipynb", TEXT_CELLS + [source for source, _ in ENTRIES])
    subprocess.run([eigenpad, "run", path, "-o", path], check=True, stdout=subprocess.DEVNULL)
    return path


def check_images(page, path):
    images = page.locator(".jp-OutputArea img")
    expect(images).to_have_count(path.read_text().count('"image/svg+xml": '))
    assert images.count() > 20
    assert all(images.evaluate_all("all => Promise.all(all.map(i => i.decode().then(() => i.naturalWidth > 100)))"))
    return page.evaluate(PAPER, list(images.first.screenshot()))


@pytest.mark.parametrize(("theme", "paper"), [("Light", 0xFF), ("Dark", 0x11)])
def test_untrusted_notebook(lab, executed, theme, paper):
    with lab.open(executed.name, theme) as page:
        assert check_images(page, executed) == paper
        outputs = page.locator(".jp-OutputArea")
        expect(outputs.last.locator("mjx-container").first).to_be_attached()
        expect(outputs.nth(1).locator("mjx-container")).to_have_count(1)
        assert page.locator("mjx-merror").count() == 0
        assert outputs.first.locator("td").all_inner_texts() == [TEXT, TEXT]


def check_exported(browser, html, executed):
    with browser.new_page() as page:
        page.route("**/*", lambda route: route.abort())  # the template's own scripts
        page.set_content(html)
        assert check_images(page, executed) == 0xFF
        outputs = page.locator(".jp-OutputArea")
        assert outputs.first.locator("td").all_inner_texts() == [TEXT, TEXT]
        assert outputs.locator("script").count() == 0
        # A sanitiser shows as text the elements that it does not allow.
        shown = "".join(outputs.all_inner_texts()[3:])
        assert "base64" not in shown and not re.search("</?[a-z]+[ >]", shown)


@pytest.mark.parametrize("exporter", [nbconvert.HTMLExporter, nbconvert.SlidesExporter])
def test_nbconvert(browser, executed, exporter):
    check_exported(browser, exporter().from_filename(str(executed))[0], executed)


def test_the_export_from_the_menu_is_sanitised_and_keeps_everything(browser, lab, executed):
    with lab.open(executed.name) as page:
        # The export opens in a new window, so the test takes its address.
        page.evaluate("window.open = url => { window.exported = url }")
        page.locator(".lm-MenuBar-itemLabel", has_text="File").click()
        page.locator(".lm-Menu-itemLabel", has_text="Export Notebook As").click()
        page.locator(".lm-Menu-itemLabel", has_text="HTML").click()
        page.locator(".jp-Dialog .jp-mod-accept").click()
        address = page.wait_for_function("window.exported").json_value()
        assert "sanitize_html=true" in address
        html = page.evaluate("address => fetch(address).then(response => response.text())", address)
    check_exported(browser, html, executed)


def test_outputs_follow_a_slider_after_a_reload_and_outlive_the_kernel(lab):
    source = """out := display.Live("first")
    display.Interact(func(n int) any {
        out.Update(fmt.Sprint("live ", n))
        display.Show(display.Markdown(fmt.Sprintf("**order %d**", n)))
        return display.Spy(linalg.Eye(n))
    }, display.Slider("n", 1, 5, 1).At(2))"""

    def shows(n):
        expect(page.locator(".jp-OutputArea strong")).to_have_text(f"order {n}")
        expect(page.locator(".jp-OutputArea")).to_contain_text(f"live {n}")
        expect(page.locator(".jp-OutputArea img")).to_have_attribute("alt", re.compile(f"a {n}×{n} matrix"))

    with lab.open(write(lab.root / "reload.ipynb", [source]).name) as page:
        command(page, "notebook:run-all-cells")
        shows(2)
        command(page, "docmanager:save")
        page.reload()
        page.wait_for_function(READY)
        page.locator(".noUi-handle").press("ArrowRight")
        shows(3)
        command(page, "docmanager:save")
        command(page, "kernelmenu:shutdown")
        page.reload()
        shows(3)
        page.wait_for_function("window.jupyterapp.shell.currentWidget.sessionContext.session?.kernel.status == 'idle'")
        page.wait_for_timeout(3000)  # the widget manager gives a model two seconds to appear
        expect(page.locator(".jp-OutputArea")).to_contain_text("run the cell to move it")
        assert "model not found" not in page.locator(".jp-OutputArea").inner_text()


def test_a_slider_runs_go(lab):
    source = """display.Interact(func(n int, x float64) any {
        fmt.Println("det", linalg.Det(linalg.Eye(n).Mul(x)))
        return display.Spectrum(linalg.Eigvalsh(linalg.Inv(linalg.Eye(n).Mul(x))))
    }, display.Slider("n", 1, 5, 1).At(2), display.Slider("x", 0, 1, 0.5).At(0.5))"""
    with lab.open(write(lab.root / "slider.ipynb", [source]).name) as page:
        command(page, "notebook:run-all-cells")
        output, handles = page.locator(".jp-OutputArea"), page.locator(".noUi-handle")
        expect(output).to_contain_text("det 0.25")
        handles.first.press("ArrowRight")
        expect(output).to_contain_text("det 0.125")
        expect(output.locator("img")).to_have_attribute("alt", re.compile("3 real eigenvalues from 2 to 2, 1 distinct"))

        handles.last.press("ArrowLeft")
        expect(output).to_contain_text("singular")
        expect(output.locator("img")).to_have_count(0)

        handles.last.drag_to(page.locator(".widget-readout").last)
        expect(output.locator("img")).to_have_attribute("alt", re.compile("n = 3, x = 1"))
        expect(output.locator("img")).to_have_count(1)


def test_an_animation_plays_with_no_kernel(browser, kernel):
    cell = kernel.run("display.Animate(2, func(k int) *display.Figure { return display.Picture(float64(k)) })")
    (result,) = cell.contents("execute_result")
    with browser.new_page(java_script_enabled=False) as page:
        page.set_content(f'<img src="data:image/svg+xml,{quote(result["data"]["image/svg+xml"])}">')
        seen = set()
        for _ in range(200):
            seen.add(page.locator("img").screenshot())
            if len(seen) > 1:
                break
        assert len(seen) > 1


def test_output_returns_after_a_slider_is_interrupted(kernel, tmp_path):
    request = kernel.client.execute('display.Interact(func() { os.WriteFile("begun", nil, 0o600); for {} })')
    wait_until((tmp_path / "begun").exists)
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["status"] == "error"
    assert kernel.run('fmt.Println("back")').text() == "back\n"


def test_reset_closes_sliders_and_frees_their_functions(kernel):
    opened = kernel.run(
        """for range 20 {
            B := linalg.Ones(1000, 1000)
            display.Interact(func(x float64) any { return B.At(0, 0) * x }, display.Slider("x", 0, 1, 0.5))
        }"""
    ).contents("comm_open")
    closed = kernel.run("%reset").contents("comm_close")
    assert {c["comm_id"] for c in closed} == {c["comm_id"] for c in opened} != set()
    heap = kernel.run("runtime.GC()\nvar m runtime.MemStats\nruntime.ReadMemStats(&m)\nm.HeapAlloc >> 20")
    assert int(heap.result) < 60


def test_endless_printing_leaves_a_small_notebook(lab):
    path = write(lab.root / "endless.ipynb", ["for i := 0; ; i++ { fmt.Println(i) }"])
    with lab.open(path.name) as page:
        page.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.locator(".jp-OutputArea-child").last).to_contain_text("further output is left out")
        command(page, "notebook:interrupt-kernel")
        expect(page.locator(".jp-OutputArea-child").last).to_contain_text("interrupted")
        command(page, "docmanager:save")
    assert "bytes of text. The text ended as follows" in path.read_text()
    assert path.stat().st_size < 4 << 20
