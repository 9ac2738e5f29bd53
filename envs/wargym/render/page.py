"""The viewer in HTML: on a page of its own, inside another page, or in a notebook."""

import base64
import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Final

import msgspec
from markupsafe import Markup

from wargym.render.moments import checked_moment, moment_of
from wargym.render.record import GameRecord
from wargym.render.viewer_data import viewer_data

WEB: Final = Path(__file__).parent / "web"
# In the order that they build on one another.
SCRIPTS: Final = [
    "dom",
    "timeline",
    "words",
    "camera",
    "figures",
    "labels",
    "areas",
    "zones",
    "effects",
    "board",
    "sides",
    "log",
    "harms",
    "recap",
    "forecast",
    "captions",
    "scrubber",
    "card",
    "briefing",
    "viewer",
]
PAGE: Final = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
html {{ color-scheme: light dark; }}
html, body {{ margin: 0; height: 100%; background: light-dark(#faf8f3, #14171a); }}
</style>
{assets}
</head>
<body>
{body}
</body>
</html>
""")


@cache
def viewer_script(*more: Path) -> str:
    """All of the viewer as one script, its styles included. `more` files build on it."""
    files = [*(WEB / f"{name}.js" for name in SCRIPTS), *more]
    sheets = [sheet for file in files if (sheet := file.with_suffix(".css")).exists()]
    styles = msgspec.json.encode("".join(sheet.read_text("utf-8") for sheet in sheets)).decode()
    code = "\n".join(file.read_text("utf-8") for file in files)
    return f'(() => {{\n"use strict";\nconst STYLES = {styles};\n{code}}})();\n'


def viewer_assets() -> Markup:
    """What a page needs once, in its head, however many replays it embeds."""
    return Markup(f"<script>{viewer_script()}</script>")


def embed_replay(
    replay: GameRecord,
    moment: int | None = None,
    name: str = "",
    play: str = "",
    whole: bool = False,
    captions: Sequence[tuple[int, str]] = (),
) -> Markup:
    """A viewer, opened at a moment: by default the start of the first turn.

    With a `name`, the link `#NAME@MOMENT` leads into it. `play` is a `wargym play --from ...`
    command, to which the viewer adds a moment and a seat. With `whole` it fills the window.
    `captions` are moments, each with a text. They are numbered on the slider.
    """
    opening = checked_moment(replay, moment_of(replay) if moment is None else moment)
    told = [(checked_moment(replay, at), text) for at, text in captions]
    data = viewer_data(replay) | {"captions": told}
    # Packed, a replay is a tenth of the size, and none of a user's text can be taken for markup.
    packed = base64.b64encode(gzip.compress(msgspec.json.encode(data), 6, mtime=0))
    return Markup(
        '<wargym-replay{id} moment="{moment}" play="{play}"{whole}>'
        '<script type="application/octet-stream">{packed}</script>'
        "<noscript>The replay viewer needs JavaScript.</noscript></wargym-replay>"
    ).format(
        id=Markup(' id="{}"').format(name) if name else "",
        moment=opening,
        play=play,
        whole=Markup(" whole") if whole else "",
        packed=Markup(packed.decode()),
    )


def replay_page(replay: GameRecord, moment: int | None = None, play: str = "") -> str:
    """One file that works offline."""
    body = embed_replay(replay, moment, play=play, whole=True)
    title = f"{replay.title or replay.scenario}: a replay"
    return str(PAGE.format(title=title, assets=viewer_assets(), body=body))


def notebook_frame(replay: GameRecord) -> str:
    """A frame of its own keeps the viewer and the notebook out of each other's keys and styles."""
    frame = Markup(
        '<iframe srcdoc="{}" title="A replay" allow="fullscreen" '
        'style="width: 100%; height: 640px; border: 0; border-radius: 8px"></iframe>'
    )
    return str(frame.format(replay_page(replay)))
