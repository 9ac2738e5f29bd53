"""Pages in real Chromium. A test fails on any console error, or any request that leaves home.

With WARGYM_FIREFOX set to the path of a Firefox, they run in that, through WebDriver BiDi.
"""

import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.chromium import FLAGS, MISSING, find_chromium
from tests.browser.looking import FIREFOX
from wargym.render.page import replay_page
from wargym_training.play.server import open_server

LAPTOP = {"viewport": {"width": 1280, "height": 760}}
# What Firefox cannot emulate.
AS_IT_IS = dict.fromkeys(["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null")


@pytest.fixture(scope="module")
def browser():
    """One for each module, as Playwright's event loop would be in other tests' way."""
    path = FIREFOX or find_chromium()
    if path is None:
        pytest.fail(MISSING, pytrace=False)
    with sync_playwright() as playwright:
        if FIREFOX:
            still = {"ui.prefersReducedMotion": 1}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=still
            )
        else:
            yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def faults():
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, faults):
    contexts = []

    def open_page(address, script="", **device):
        def is_home(url):
            served = address.startswith("http") and urlsplit(url)[:2] == urlsplit(address)[:2]
            return served or url == address.partition("#")[0] or url.startswith("data:")

        contexts.append(browser.new_context(**LAPTOP | device | (AS_IT_IS if FIREFOX else {})))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: is_home(request.url) or faults.append(request.url))
        page.add_init_script(script)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def watch(visit, tmp_path):
    def open_replay(replay, moment=None, **options):
        file = tmp_path / "replay.html"
        file.write_text(replay_page(replay, moment, "wargym play --from game.json"), "utf-8")
        page = visit(file.as_uri(), **options)
        page.wait_for_function("document.querySelector('wargym-replay').board?.camera.scale")
        return page

    return open_replay


@pytest.fixture
def sit_down(visit):
    servers = []

    def open_game(session, briefed=False, **options):
        server, address = open_server(session)
        servers.append(server)
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        page = visit(address, **options)
        page.wait_for_selector(".question h2, .start label")
        if not briefed:
            page.keyboard.press("Escape")
        return page

    yield open_game
    for server in servers:
        server.shutdown()
