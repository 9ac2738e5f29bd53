"""What a game offers for a plan to name: the sorts of unit on each side, and places."""

from typing import Final

from wargym.core.errors import plain_name
from wargym.core.game import Game
from wargym.core.terrain import CLEARED
from wargym.core.units import Unit
from wargym.rules.missions.vocabulary.filters import NAMED, SLOTS, TYPES
from wargym_agents.plan.following.places import Place, unnumbered
from wargym_agents.plan.following.roles import Role

# A landmark is one of these, a colon, and a plan's word.
OWN: Final = "own"
ENEMY: Final = "enemy"
SITE: Final = "site"  # a zone, a kind of terrain, or a place that some tables lack
SIZE: Final = "size"  # of the table, as in 72x48
OPTIONAL_PLACES: Final = (
    *["own-edge", "enemy-edge", "side-edge", "own-corner", "enemy-corner"],
    *["objective", "top-floor"],
)


def _roles(game: Game, units: list[Unit]) -> list[str]:
    """The most general word for each different part of a force."""
    sides = {plain_name(side) for side in game.rules.sides}
    words = [mark.removeprefix(NAMED) for mark in game.rules.mark_lives if mark.startswith(NAMED)]
    words += [*SLOTS, *TYPES, *game.rules.scenario.traits, "dearest", "cheapest"]
    for unit in units:
        own = [word for word in plain_name(unit.name).split("-") if word not in sides]
        words += ["-".join(word for word in own if len(word) > 1 and not word.isdigit())]
    parts: dict[tuple[int, ...], str] = {}
    for word in filter(None, dict.fromkeys(words)):
        role = Role([word], game.rules)
        parts.setdefault(tuple(unit.id for unit in units if role.matches(game, unit)), word)
    return [word for ids, word in parts.items() if 0 < len(ids) < len(units)]


def landmarks_of(game: Game, side: str) -> set[str]:
    team, table = game.rules.team_of(side), game.table
    own = [unit for unit in game.units if unit.team == team and not unit.gone]
    sites = {unnumbered(piece.name) for piece in table.pieces if piece.ground is not CLEARED}
    sites |= {unnumbered(zone.name) for zone in table.zones}
    sites |= {plain_name(zone.name) for zone in table.zones if not zone.is_objective}
    sites |= {p for p in OPTIONAL_PLACES for u in own[:1] if Place(p, game.rules).spots(game, u)}
    return {
        *(f"{OWN}:{word}" for word in _roles(game, own)),
        *(f"{ENEMY}:{word}" for word in _roles(game, game.force(1 - team))),
        *(f"{SITE}:{word}" for word in sites if word),
        f"{SIZE}:{table.width:g}x{table.depth:g}",
    }
