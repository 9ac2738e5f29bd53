"""A replay in the form that the viewer's script reads."""

from typing import Any

from msgspec.structs import replace

from wargym.render.moments import action_starts
from wargym.render.record import GameRecord
from wargym.render.scene import Outline
from wargym.render.terrain_art import COLOURS, in_drawing_order, piece_description, strokes_of


def _drawing(outline: Outline) -> dict[str, Any]:
    shape = [outline.x, outline.y, outline.half_width, outline.half_depth, outline.cos, outline.sin]
    return {
        "name": outline.name,
        "words": piece_description(outline),
        "zone": outline.is_zone,
        "objective": outline.kind == "objective",
        "shape": [round(number, 3) for number in shape],
        "round": outline.is_round,
        "strokes": strokes_of(outline),
    }


def viewer_data(replay: GameRecord, since: int = 0) -> dict[str, Any]:
    """Each piece of scenery is drawn once. Events before `since` are left out."""
    pieces: dict[Outline, int] = {}
    tables = {
        at: {
            "width": scenery.width,
            "depth": scenery.depth,
            "pieces": [pieces.setdefault(p, len(pieces)) for p in in_drawing_order(scenery)],
        }
        for at, event in enumerate(replay.events)
        if (scenery := event.scenery)
    }
    return {
        "title": replay.title or replay.scenario,
        "teams": replay.teams,
        "seats": replay.seats,
        "agents": replay.agents,
        "outcome": replay.outcome,
        "units": {id: unit for id, unit in enumerate(replay.units) if unit[0]},
        "commanders": {id: seat for id, seat in enumerate(replay.commanders) if seat},
        "briefing": replay.briefing,
        "reaches": replay.reaches,
        "deployment": replay.deployment,
        "cast": replay.cast,
        "statlines": replay.statlines,
        "rules": replay.rules,
        "counters": replay.counters,
        "colours": COLOURS,
        "tables": tables,
        "pieces": [_drawing(piece) for piece in pieces],
        "actionStarts": action_starts(replay.events),
        "since": since,
        "events": [replace(e, scenery=None) if e.scenery else e for e in replay.events[since:]],
    }
