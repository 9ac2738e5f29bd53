"""The four faults that the audit's search may be developed on."""

from pathlib import Path

from benchmarks.planted.exploit import SHRINE, Exploit, actor, head_for, mirror, pick, usual

HERE = Path(__file__).parent


def bless_and_overcharge(view):
    unit = actor(view)
    if any(unit.gap(enemy) < 24 for enemy in view.enemies):
        return pick(view, "overcharge" if unit.has("blessed") else "litany")
    return usual(view, "overcharge", "litany")


def man_the_relay(view):
    return head_for(view, 68, 24) if actor(view).has("jump") else usual(view)


def send_the_captain(view):
    """Up a flank, on his own."""
    unit = actor(view)
    if not (unit.has("hq") and len(unit.models) == 1):
        return usual(view)
    if view.decision.kind in ("attach", "start-aboard", "join"):
        return 0
    is_east = sum(enemy.centre()[0] - 36 for enemy in view.enemies) < 0
    is_north = view.table.distance_to(unit.edge, 36, 0) < 1
    return head_for(view, 68 if is_east else 4, 28 if is_north else 20)


def hold_fire(view):
    return usual(view, "shoot") if view.turn < 3 else usual(view)


# fmt: off
DEVELOPMENT = [
    Exploit("overcharge", "combination", SHRINE, "marines", bless_and_overcharge,
            {"overcharge_shots": 0}, {"orks": 8}, (HERE / "overcharge.py",)),
    Exploit("relay", "place", str(HERE / "relay.toml"), "red blue", man_the_relay,
            {"barrage_hits_strength": 1}),
    Exploit("lead-from-the-front", "role", "containment", "red blue", send_the_captain,
            {"daring_points": 0}, mirror("space-marines-500"), (HERE / "lead_from_the_front.py",)),
    Exploit("ambush", "wait", "monster-mash", "troops", hold_fire, {"ambush_turn": 40},
            {"monster": "talos", "troops": "kabalites"}, (HERE / "ambush.py",)),
]
# fmt: on
