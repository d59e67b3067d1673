"""The site's pages, as a visitor arrives at them."""

from urllib.parse import quote

from browser import command, expect
from harness import wait_until
from lite import KERNEL, Lite

TOUR = "01-tour.ipynb"
# What each page is asked to open, and what then shows that it works.
PAGES = {
    "notebooks": (f"?path={TOUR}", ".jp-Notebook .jp-CodeCell"),
    "tree": ("", f".jp-DirListing-item:has-text('{TOUR}')"),
    "edit": ("?path=data/README.md", ".jp-FileEditor .cm-line"),
    "consoles": ("?path=console", ".jp-Dialog select:has-text('Go (Eigenpad)')"),
}
REDIRECTS = ["doc/tree", "doc/workspaces", "lab/tree", "lab/workspaces"]
SAVED_TAB = """async () => {
    const workspace = await window.jupyterapp.serviceManager.workspaces.fetch("default");
    return workspace.data["layout-restorer:data"]?.main.current;
}"""


def test_every_page_loads(browser, site, url):
    shipped = {str(page.parent.relative_to(site)) for page in site.rglob("index.html")}
    assert shipped == {".", "lab", *PAGES, *REDIRECTS}
    with browser.new_page() as page:
        failures = []
        page.on("pageerror", lambda error: failures.append(str(error)))
        for name, (query, sign) in PAGES.items():
            page.goto(f"{url}{name}/index.html{query}")
            expect(page.locator(sign).first).to_be_visible()
        assert failures == []
        # The tests below load that page, so here it is enough to arrive.
        page.route("**/lab/index.html*", lambda route: route.fulfill(content_type="text/html", body="the lab"))
        for name in REDIRECTS:
            page.goto(f"{url}{name}/", wait_until="commit")
            expect(page.locator("body")).to_have_text("the lab")


def test_the_root_opens_the_tour_on_a_phone_and_keeps_the_host(browser, url):
    device = url.replace("http", "ws") + "?token=a+b%26c"
    with browser.new_page(viewport={"width": 390, "height": 800}, is_mobile=True, has_touch=True) as page:
        lite = Lite(page, f"{url}#device={quote(device, safe='')}")
        lite.shows(TOUR)
        page.wait_for_function("document.querySelector('.jp-NotebookPanel').clientWidth > 300")
        assert lite.run('fmt.Print(os.Getenv("EIGENPAD_HOST"))').text() == device
        assert "token" not in page.url
        assert not any("token" in request.partition("#")[0] for request in lite.requests)


def test_a_slow_download_a_rename_and_a_reload(browser, url):
    name = "top 10%.ipynb"
    with browser.new_page() as page:
        downloads = []
        page.route("**/*.gzip", lambda route: downloads.append(route))
        lite = Lite(page, url + "lab/index.html")
        lite.create("first.ipynb")
        stopped = lite.begin("x := 42")
        # The client holds its messages for a while when a kernel does not answer.
        page.wait_for_function(f"{KERNEL}._pendingMessages.length == 0")
        lite.interrupt()
        assert "before it began, while the kernel was still loading" in lite.finish(stopped).error

        # A cell that arrives just after the failure starts a second download.
        page.route("**/*.gzip", lambda route: route.fulfill(status=503))
        failed = lite.begin("1")
        downloads[0].fulfill(status=503)
        assert "could not start: Error: the server answered 503" in lite.finish(failed).error
        page.unroute("**/*.gzip")
        assert "undefined: x" in lite.run("x").error

        command(page, "docmanager:save")
        lite.contents("rename", "first.ipynb", name)
        wait_until(lambda: page.evaluate(SAVED_TAB) == f"notebook:{name}")
        page.reload()
        lite.loaded()
        lite.shows(name)
        page.goto(f"{url}notebooks/index.html?path={quote(name)}")
        lite.loaded()
        lite.shows(name)
        assert lite.run("6 * 7").result == "42"
