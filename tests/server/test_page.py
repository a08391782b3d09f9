"""The chat page in headless Chromium."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from qtod.server.rate import RateLimit

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=120_000)

MARKUP = "<svg onload=window.ran=1>"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 360, "height": 700}, reduced_motion="reduce") as context:
        context.set_default_timeout(120_000)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        assert not faults


@pytest.fixture
def shop(tmp_path):
    """Another site, which serves the files of `tmp_path`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def ask(page, message):
    page.get_by_label("Your message").fill(message)
    page.get_by_label("Your message").press("Enter")
    reply = page.locator("article").last
    expect(reply.locator(".text")).to_be_visible()
    return reply


def test_a_conversation_by_keyboard_on_a_phone(client, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(client.url)
    expect(page.get_by_role("heading", level=1)).to_have_text("Lamps")
    page.get_by_role("button", name="Which is the cheapest?").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Hello")
    expect(page.get_by_label("Your message")).to_be_focused()

    reply = ask(page, "find / red")
    expect(reply.get_by_role("heading", level=3)).to_have_text(["Aurora", "Comet"])
    expect(reply.locator(".reading")).to_contain_text("2 matches")
    expect(ask(page, "find the price / named #2").locator(".text")).to_contain_text("$65")
    expect(ask(page, "find / top 5").get_by_role("rowheader")).to_have_count(5)
    assert page.evaluate("[document.documentElement, scroller].every(box => box.scrollWidth <= box.clientWidth)")

    page.get_by_role("button", name="New chat").press("Enter")
    expect(ask(page, "find the price / named #2")).to_contain_text("which one")
    assert all(url.startswith(client.url) for url in requested)


def test_links_and_pictures_show_and_markup_stays_text(serve, page, shop, tmp_path):
    (tmp_path / "orb.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>')
    rows = [
        {"Name": "Orb", "Page": f"{shop}/orb", "Photo": f"{shop}/orb.svg", "Finish": "matt"},
        {"Name": f"Rod {MARKUP}", "Page": "javascript:window.ran=1", "Photo": None, "Finish": "<b>gloss</b>"},
    ]
    (table := tmp_path / "lamps.json").write_text(json.dumps(rows))
    page.goto(serve(table).url)
    expect(ask(page, MARKUP)).to_contain_text(MARKUP)
    reply = ask(page, "find")
    expect(reply.get_by_role("link")).to_have_attribute("href", f"{shop}/orb")
    expect(reply.locator("img")).to_have_js_property("naturalWidth", 8)
    expect(reply.get_by_role("heading", level=3).last).to_have_text(f"Rod {MARKUP}")
    assert page.locator("#log svg").count() == 0 and page.evaluate("window.ran") is None


def test_a_refusal_is_shown_and_the_message_is_kept(serve, page, monkeypatch):
    monkeypatch.setattr("qtod.server.guard.RateLimit", partial(RateLimit, clock=lambda: 0))
    page.goto(serve(rate=1).url)
    expect(ask(page, "find")).to_contain_text("try again in a moment")
    expect(page.get_by_label("Your message")).to_have_value("find")


def test_one_line_embeds_it_in_another_site(serve, page, shop, tmp_path):
    client = serve(allowed_origins=[shop])
    (tmp_path / "index.html").write_text(f'<script src="{client.url}/embed.js" async></script><h1>Shop</h1>')
    page.goto(shop)
    page.get_by_role("button", name="Ask a question").click()
    frame = page.frame_locator("iframe")
    expect(ask(frame, "find / blue")).to_contain_text("Beacon")
    frame.get_by_label("Your message").press("Escape")
    expect(page.get_by_role("button", name="Ask a question")).to_be_focused()
