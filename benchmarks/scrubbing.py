"""How long the viewer takes to show a moment of a crowded game: python -m benchmarks.scrubbing

It needs Chromium and Playwright, as the tests do. The time is the page's own CPU time for a frame
with the slider dragged to a random moment: script, layout and painting, with no GPU.
"""

import random
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chromium import FLAGS, find_chromium
from tests.watching import CROWD, watched
from wargym.render.page import replay_page

FRAMES = 200
DRAG = """async (moments) => {
    const slider = document.querySelector("wargym-replay").shadowRoot.querySelector("input");
    for (const moment of moments) {
        slider.value = moment;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
}"""


def main() -> None:
    replay, truth = watched("zombies", "passive", **CROWD)
    crowded = [at for at, models in truth.items() if len(models) >= 300]
    moments = random.Random(0).choices(range(min(crowded), max(crowded)), k=FRAMES)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "replay.html")
        file.write_text(replay_page(replay), "utf-8")
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(file.as_uri())
        page.wait_for_selector(".event")
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        before = spent()
        page.evaluate(DRAG, moments)
        each = 1000 * (spent() - before) / FRAMES
        sizes = sorted(len(truth[at]) for at in crowded)
        print(f"{sizes[0]} to {sizes[-1]} models, {len(replay.events):,} events")
        print(f"{file.stat().st_size / 1000:.0f} kB, {each:.1f} ms a frame over {FRAMES} frames")


if __name__ == "__main__":
    main()
