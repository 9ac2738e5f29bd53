"""`wargym replay`."""

from pathlib import Path
from typing import Annotated, Final

from typer import Argument, Option

from wargym.core.errors import find_name
from wargym.data.files import to_json, write_atomically
from wargym.render.replay import load_replay
from wargym.render.text import replay_text
from wargym_training.cli.flags import JsonFlag
from wargym_training.cli.output import deliver, say

FORMS: Final = [".txt", ".png", ".json"]


def replay(
    file: Annotated[Path, Argument(help="A replay, from `match --record` or an audit.")],
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="Write a log (.txt), a picture (.png) or the data (.json)."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a game as a log of every choice and die."""
    form = find_name("kind of --out file", out.suffix, FORMS) if out else ""
    game = load_replay(file)
    if out is not None and form == ".png":
        from wargym.render.picture import draw_replay, png_bytes

        write_atomically(out, png_bytes(draw_replay(game, 900)))
    elif out is not None:
        write_atomically(out, to_json(game) if form == ".json" else replay_text(game) + "\n")
    deliver(game, as_json, None, lambda: say(f"Wrote {out}" if out else replay_text(game)))
