"""Remake the manual's pictures from seeded games: python -m docs.pictures

The two screenshots need Chromium and Playwright, as the tests do.
"""

import tempfile
import threading
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.browser.chromium import FLAGS, find_chromium
from tests.watching import CROWD, play_until, session_of, watched
from wargym.render.gif import gif_bytes
from wargym.render.moments import action_starts, moment_of
from wargym.render.page import replay_page
from wargym.render.picture import draw_scene
from wargym.render.replay import Replay
from wargym_training.play.server import open_server

DOCS = Path(__file__).parent
FILM = ("everywhere", "tactician", 3)


def save(image: Image.Image, path: Path) -> None:
    image.convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE, 3).save(path, optimize=True)


def screenshot(page: Page, name: str) -> None:
    page.wait_for_selector(".side")
    page.wait_for_timeout(500)
    page.screenshot(path=DOCS / name)


def busiest(replay: Replay) -> int:
    """The end of the action with the most sorts of attack, and then the most models slain."""
    starts = action_starts(replay.events)

    def bustle(run: range) -> tuple[int, int]:
        events = [replay.events[at] for at in run]
        sorts = {trace[0] for entry in events for trace in entry.traces}
        return len(sorts), sum(len(entry.slain) for entry in events)

    return max(map(range, starts, starts[1:]), key=bustle)[-1]


def main() -> None:
    film = watched(*FILM)[0]
    (DOCS / "game.gif").write_bytes(gif_bytes(film, moment_of(film), len(film.events) - 1, 720))
    for name in (page.stem for page in sorted(DOCS.glob("scenarios/*.png"))):
        replay = watched(name)[0]
        scenes = [scene for entry, scene in replay.scenes() if entry.turn <= 5]
        scene = scenes[-1] if name == "zombies" else max(scenes[::-1], key=lambda s: len(s.figures))
        save(draw_scene(scene, 640), DOCS / "scenarios" / f"{name}.png")

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_page(viewport={"width": 1200, "height": 740})
        file, replay = Path(folder, "game.html"), watched("zombies", **CROWD)[0]
        file.write_text(replay_page(replay, busiest(replay), "wargym play"), "utf-8")
        page.goto(file.as_uri())
        screenshot(page, "viewer.png")

        session = play_until(session_of("everywhere", "defender_0", Path(folder)), "move", 3)
        server, address = open_server(session)
        threading.Thread(target=server.serve_forever).start()
        try:
            page.goto(address)
            page.get_by_role("button", name="Hint", exact=True).click()
            screenshot(page, "play.png")
        finally:
            server.shutdown()


if __name__ == "__main__":
    main()
