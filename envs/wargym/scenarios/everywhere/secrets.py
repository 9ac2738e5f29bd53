"""What each blip is, which only the attacker knows.

A blip is a public unit with one harmless model. The squad behind it waits in reserve, and bears
the only record of the link. Blips that arrive together form a batch: both players know how many
of a batch are real, and whether they come from the squads that start in play.
"""

from typing import Final

from wargym.core.declarations import Mark
from wargym.core.dice import NEUTRAL
from wargym.core.game import Game
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.units import DEPARTED, IN_RESERVE, NOBODY, Unit
from wargym.rules.missions.endings import HELPLESS
from wargym.rules.missions.muster import waiting
from wargym.rules.movement.space import in_order
from wargym.rules.placing import passengers_of
from wargym.scenarios.everywhere.armies import ATTACKER
from wargym.scenarios.everywhere.outpost import party_of

BLIP: Final = Profile("Blip", traits=["blip"])
BEHIND: Final = Mark("behind-blip")  # on a hidden squad: 1 + its blip's id
STARTS: Final = Mark("starts-in-play")
BATCH: Final = Mark("batch")  # on a blip: 1 + the id of the first of its batch
INFILTRATED: Final = Mark("infiltrated")  # on a blip, which therefore hides no transport
UNKNOWN: Final = Mark("unknown")  # on its model, so that pictures can show what it is
BLIPS_MADE: Final = "blips made"


def is_blip(unit: Unit) -> bool:
    return unit.lead.profile.has("blip")


def blips_on_table(game: Game) -> list[Unit]:
    return [unit for unit in game.force(ATTACKER) if unit.inside >= 0]


def unrevealed(game: Game) -> list[Unit]:
    """The attacker's squads and transports that are behind a blip or yet to come."""
    return [unit for unit in waiting(game, ATTACKER) if not is_blip(unit)]


def undrawn(game: Game) -> list[Unit]:
    return [unit for unit in unrevealed(game) if not unit.has(BEHIND.name)]


def squad_behind(game: Game, blip: Unit) -> Unit:
    """NOBODY for a decoy. Nothing that the defender sees may depend on it."""
    for unit in game.units:
        if unit.status == IN_RESERVE and unit.team == ATTACKER and len(unit.marks) > 0:
            if unit.marks.get(BEHIND.name, 0) == blip.id + 1:
                return unit
    return NOBODY


def starts_in_play(game: Game, unit: Unit) -> bool:
    return (passengers_of(game, unit) or [unit])[0].has(STARTS.name)


def may_infiltrate(unit: Unit) -> bool:
    return unit.lead.profile.seats == 0


def draw(game: Game, units: list[Unit]) -> Unit:
    """Take one from a list, blind. The draw is no die, so that it never reaches the log."""
    return units.pop(game.dice.below(NEUTRAL, len(units)))


def deal_blips(game: Game, rule: Rule, squads: list[Unit], decoys: int) -> list[Unit]:
    """A new batch of blips, off the table, with the squads behind some drawn at random."""
    made: int = game.recall(BLIPS_MADE, 0)
    count = len(squads) + decoys
    game.remember(BLIPS_MADE, made + count)
    blips = [
        game.add_unit(f"Blip {made + n + 1}", ATTACKER, ATTACKER, [BLIP]) for n in range(count)
    ]
    for blip in blips:
        game.mark(blip, BATCH, blips[0].id + 1)
        game.mark_model(blip.lead, UNKNOWN)
    spare = blips.copy()
    for squad in squads:
        game.mark(squad, BEHIND, draw(game, spare).id + 1)
    game.note(
        rule, NOBODY, "{a} blips are to come on, with {b} real among them", count, len(squads)
    )
    for blip in blips:
        tell_attacker(game, rule, blip)
    return blips


def tell_attacker(game: Game, rule: Rule, blip: Unit) -> None:
    """Call it straight after a public event, so that it holds no dice and no change of state."""
    if game.recorder is not None:
        squad = squad_behind(game, blip)
        names = [member.name for member in party_of(game, squad)] if squad.id >= 0 else []
        game.log(rule, blip, "is secretly {name}", name=" with ".join(names) or "a decoy")
        game.events[-1].known_to = ATTACKER


def retire(game: Game, blip: Unit) -> None:
    game.mark(blip, HELPLESS)
    game.set_status(blip, DEPARTED)


def redeal(game: Game) -> None:
    """Draw afresh what is behind each blip, using only what the defender knows."""
    batches: dict[int, list[Unit]] = {}
    for unit in game.units:
        if not unit.gone and is_blip(unit):
            batches.setdefault(unit.marks[BATCH.name], []).append(unit)
    squads = unrevealed(game)
    starters = [squad for squad in squads if starts_in_play(game, squad)]
    reserves = [squad for squad in squads if not starts_in_play(game, squad)]
    hands = [
        (blips, [squad for squad in [squad_behind(game, blip) for blip in blips] if squad.id >= 0])
        for blips in batches.values()
    ]
    for squad in squads:
        game.mark(squad, BEHIND, 0)
    # Infiltrators draw first, as fewer squads could be behind them.
    for index in in_order([float(not blips[0].has(INFILTRATED.name)) for blips, _ in hands]):
        blips, held = hands[index]
        sneaked = blips[0].has(INFILTRATED.name)
        for was in held:
            pool = starters if starts_in_play(game, was) else reserves
            squad = draw(game, [s for s in pool if may_infiltrate(s) or not sneaked])
            pool.remove(squad)
            game.mark(squad, BEHIND, draw(game, blips).id + 1)
