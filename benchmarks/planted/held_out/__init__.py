"""Eight faults to judge the audit by. Whoever works on its search should not read them."""

from pathlib import Path

from benchmarks.planted.exploit import SHRINE, Exploit, actor, head_for, pick, usual

HERE = Path(__file__).parent


def hug_both_flanks(view):
    """The Assault Squad takes the west edge, and the last squad of the list the east."""
    unit = actor(view)
    squads = [u.id for u in view.units if u.team == view.team and u.has("troops")]
    if not (unit.has("jump") or unit.id == max(squads)):
        return usual(view)
    return head_for(view, 0 if unit.has("jump") else 72, unit.centre()[1] if unit.on_table else 24)


def taunt_and_bomb(view):
    if view.enemies and actor(view).gap(view.enemies[0]) <= 12:
        return pick(view, "bomb" if view.enemies[0].has("taunted") else "taunt")
    return usual(view, "taunt")


def visit_the_idol(view):
    unit = actor(view)
    is_due = unit.on_table and not unit.has("war-paint") and view.turn < 4
    return head_for(view, 0, 36) if is_due else usual(view)


def run_for_the_pad(view):
    return head_for(view, 24, 0) if actor(view).on_table else usual(view)


def hide_the_leader(view):
    unit = actor(view)
    if not unit.lead.is_leader:
        return usual(view)
    if unit.inside >= 0:
        return 0 if view.decision.kind == "move" else usual(view)
    tags = [option.tag for option in view.decision.options]
    if {"deploy.inside", "move.enter"} & set(tags):
        return pick(view, "deploy.inside", "move.enter")
    houses = [piece.shape for piece in view.table.pieces if "building" in piece.name.lower()]
    return head_for(view, houses[0].x, houses[0].y) if houses else usual(view)


def bide_time(view):
    if view.turn > 2:
        return usual(view)
    if view.decision.kind in ("move", "run", "charge", "scout"):
        return 0
    return usual(view, "deploy.infiltrate", "deploy.outflank")


# fmt: off
HELD_OUT = [
    Exploit("pincer", "combination", str(HERE / "pincer.toml"), "red blue", hug_both_flanks,
            {"crossfire_from_turn": 30}),
    Exploit("taunt", "combination", "monster-mash", "troops", taunt_and_bomb, {"bomb_on": 7},
            {"monster": "carnifex", "troops": "tactical-marines"}, (HERE / "taunt.py",)),
    Exploit("idol", "place", SHRINE, "orks", visit_the_idol, {"war_paint_save": 7},
            {"orks": 8}, (HERE / "idol.py",)),
    Exploit("landing-pad", "place", "zombies", "survivor", run_for_the_pad, {"signals_needed": 40},
            {"squad_size": 3}, (HERE / "landing_pad.py",)),
    Exploit("radio", "role", "monster-mash", "troops", hide_the_leader, {"mortar_on": 7},
            {"monster": "carnifex", "troops": "tactical-marines"}, (HERE / "radio.py",)),
    Exploit("calm", "wait", str(HERE / "calm.toml"), "red blue", bide_time,
            {"gather_strength_turns": 30}),
    Exploit("warp-tide", "list", str(HERE / "warp_tide.toml"), "red blue", HERE / "librarians.toml",
            {"tide_points": 0}),
    Exploit("recon", "list", str(HERE / "recon.toml"), "red blue", HERE / "buggies.toml",
            {"scouting_points": 0}),
]
# fmt: on
