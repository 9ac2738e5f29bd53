"""Reading a viewer's page."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

FIREFOX = os.environ.get("WARGYM_FIREFOX")
EMULATES = pytest.mark.skipif(bool(FIREFOX), reason="Playwright gives Firefox no touch or theme")
SPY = Path(__file__).with_name("spy.js").read_text()
VIEWER = "document.querySelector('wargym-replay, wargym-play')"
PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}
STILL = {"reduced_motion": "reduce"}
LABELS = """window.labels = new Set();
CanvasRenderingContext2D.prototype.fillText = (text) => labels.add(text)"""


def act(page, action, *arguments):
    """Do something that sends an order, and wait until its answer is shown."""

    def is_order(response):
        return response.request.method == "POST" and not response.url.endswith(("aim", "preview"))

    with page.expect_response(is_order):
        action(*arguments)
    page.wait_for_selector('.frame[aria-busy="false"]')


def moment(page):
    return int(page.get_by_label("Moment", exact=True).input_value())


def labels_drawn(page, at):
    """The texts that are painted for a moment. The page needs LABELS."""
    page.evaluate("labels.clear()")
    page.get_by_label("Moment", exact=True).fill(str(at))
    return set(page.evaluate("[...labels]"))


def on_screen(page, x, y):
    """Where a place on the table is in the window."""
    script = f"""([x, y]) => {{
        const {{ canvas, camera }} = {VIEWER}.board;
        const [box, at] = [canvas.getBoundingClientRect(), camera.toScreen({{ x, y }})];
        return [box.left + at.x, box.top + at.y];
    }}"""
    return page.evaluate(script, [x, y])


def bases_at(page, replay, moments):
    """Drag the slider to each moment, and note what is painted. The page needs the SPY."""
    table = replay.events[0].scenery
    script = f"""([moments, width, depth]) => JSON.stringify(moments.map((moment) => {{
        const slider = {VIEWER}.shadowRoot.querySelector("input");
        slider.value = moment;
        slider.dispatchEvent(new Event("input"));
        return basesOn(width, depth).map((base) => base.map((n) => Math.round(n * 1e4) / 1e4));
    }}))"""
    # The text is most of a step's work, and has no bearing on the table. The log is written once.
    page.evaluate(f"""() => {{
        const {{ eventLog, timeline, eyes }} = {VIEWER};
        eventLog.log.hidden = true;
        eventLog.show(timeline, eyes, timeline.last, true);
        eventLog.log.replaceChildren();
        eventLog.show = () => {{}};
    }}""")
    page.locator("aside, .titles, footer > *").evaluate_all("all => all.map(n => n.hidden = true)")
    return json.loads(page.evaluate(script, [list(moments), table.width, table.depth]))


def are_the_same(drawn, wanted):
    """As many bases as models, each within 0.002 inches of one, in any order."""
    if len(drawn) != len(wanted) or not drawn:
        return len(drawn) == len(wanted)
    near = np.abs(np.array(drawn)[:, None] - np.array(wanted)[None]).max(axis=2) < 0.002
    return bool(near.any(axis=0).all() and near.any(axis=1).all())


def shows_as_text(page, place, text):
    """The text is there, and no part of it has become an element."""
    made = page.locator("b").filter(has_text="x").evaluate_all("all => all.map(b => b.textContent)")
    return text in page.locator(place).inner_text() and not any(b.startswith("x") for b in made)


def refused(faults, status):
    """Chromium logs an error for a request that is refused, and Firefox does not."""
    return bool(FIREFOX) or str(status) in faults.pop()


def hidden_in_tables(page):
    """The text of each cell that is cut short, and of each table that scrolls up and down."""
    script = """all => all.filter((n) => n.matches("td, th")
        ? n.scrollWidth > n.clientWidth + 1 : n.scrollHeight > n.clientHeight + 1
    ).map((n) => n.innerText)"""
    return page.locator("td, th, :has(> table)").evaluate_all(script)


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
