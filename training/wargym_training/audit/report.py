"""The audit as one HTML file that works offline."""

import base64
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import jinja2

from wargym.render.replay import load_replay
from wargym.render.text import replay_text
from wargym_training.audit.findings import CONFIRMED, Audit, Curve

ON_FIRST_SCREEN: Final = 5
LOG_LINES: Final = 1_500
ORIGIN_WORDS: Final = {
    "written": "the author's",
    "ruling": "a ruling",
    "house": "house content",
    "base": "base game",
}
CHART: Final = (300, 110)


@dataclass(frozen=True)
class Exhibit:
    """A finding's typical game."""

    picture: str
    log: str


def _exhibit(path: Path) -> Exhibit:
    from wargym.render.picture import draw_replay, png_bytes

    replay = load_replay(path)
    lines = replay_text(replay).split("\n")
    if len(lines) > LOG_LINES:
        gap = f"... {len(lines) - LOG_LINES:,} lines left out: `wargym replay` shows them all ..."
        lines = [*lines[: LOG_LINES - 200], "", gap, "", *lines[-200:]]
    picture = base64.b64encode(png_bytes(draw_replay(replay))).decode()
    return Exhibit(f"data:image/png;base64,{picture}", "\n".join(lines))


def _chart(curve: Curve) -> dict[str, Any]:
    games, scores = zip(*curve.points, strict=True)
    low, high = math.floor(min(scores) * 5) / 5, math.floor(max(scores) * 5 + 1) / 5
    width, height = CHART
    points = [
        f"{width * g / games[-1]:.0f},{height * (high - s) / (high - low):.0f}"
        for g, s in curve.points
    ]
    return {
        "name": curve.name,
        "points": " ".join(points),
        "low": low,
        "high": high,
        "games": games[-1],
    }


def report_html(audit: Audit, folder: Path) -> str:
    """`folder` holds the findings' replays."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    confirmed = [finding for finding in audit.findings if finding.status == CONFIRMED]
    replays = {finding.replay for finding in audit.findings if finding.replay}
    return templates.get_template("report.html").render(
        audit=audit,
        top=confirmed[:ON_FIRST_SCREEN],
        rest=[finding for finding in audit.findings if finding not in confirmed[:ON_FIRST_SCREEN]],
        exhibits={replay: _exhibit(folder / replay) for replay in replays},
        rules={rule.id: rule for rule in audit.coverage},
        origins=ORIGIN_WORDS,
        charts=[_chart(curve) for curve in audit.curves if curve.points],
        chart_size=CHART,
    )
