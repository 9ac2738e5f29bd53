"""The two armies, what they may field, and which units score."""

import math
from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision
from wargym.core.game import Game
from wargym.core.geometry import TINY, Shape
from wargym.core.rule import Rule
from wargym.core.settings import WRITTEN, Number, Switch, Whole
from wargym.core.units import Model, Unit
from wargym.data.armies.army import HQ, TROOPS, Army, ArmyUnit, Fault
from wargym.rules.missions.endings import Scoring
from wargym.rules.missions.muster import army_setting
from wargym.rules.missions.pitched_battle import DEPLOY
from wargym.rules.missions.reserves import HOLD_BACK, TO_DEEP_STRIKE, TO_OUTFLANK, Reserves
from wargym.rules.missions.vanguard import Scout
from wargym.rules.vehicles.passengers import is_on_foot

ATTACKER: Final = 0
DEFENDER: Final = 1
REQUIRED_TROOPS: Final = 2

RECOMMENDED_POINTS: Final = Whole(
    "recommended_points", 1000, 0, 10_000, "An army that costs more gets a warning."
)
TROOPS_SHARE: Final = Number(
    "troops_share", 2 / 3, 0, 1, "The share of the attacker's further points that must be Troops."
)
SQUAD_LIMIT: Final = Whole("squad_limit", 15, 1, 100, "The most models in an attacking squad.")
DEFENDER_RESERVES: Final = Switch(
    "defender_reserves", False, "Whether the defender may hold units in reserve."
)
SCOUT_MOVES: Final = Switch("scout_moves", True, "Whether deployed scouts move before turn 1.")
BLIPS_CONTEST: Final = Switch(
    "blips_contest", False, "Whether a blip, real or not, contests the bunker."
)


def check_points(army: Army, settings: dict[str, Any]) -> list[Fault]:
    most: int = settings[RECOMMENDED_POINTS.name]
    if army.points <= most:
        return []
    text = f"It costs {army.points} points, and at most {most} are recommended."
    return [Fault(PointsAdvice.id, "", text, True)]


def check_troops_share(army: Army, settings: dict[str, Any]) -> list[Fault]:
    """The dearest HQ and the cheapest Troops count as the required ones, which favours the list."""
    costs: dict[int, int] = {}
    leads: dict[int, ArmyUnit] = {}
    for unit in army.units:
        costs[unit.choice] = costs.get(unit.choice, 0) + unit.points
        leads.setdefault(unit.choice, unit)
    troops = sorted([cost for choice, cost in costs.items() if leads[choice].slot == TROOPS])
    heads = [cost for choice, cost in costs.items() if leads[choice].slot == HQ]
    further = army.points - sum(troops[:REQUIRED_TROOPS]) - max([0, *heads])
    further_troops = sum(troops[REQUIRED_TROOPS:])
    share: float = settings[TROOPS_SHARE.name]
    if further_troops >= share * further - TINY:
        return []
    others = [unit.name for unit in leads.values() if unit.slot not in (TROOPS, HQ)]
    others = others or [unit.name for unit in leads.values() if unit.slot == HQ]
    text = (
        f"Beyond one HQ and two Troops the army spends {further} points, of which "
        f"{math.ceil(share * further - TINY)} must be Troops, and {further_troops} are."
    )
    return [Fault(AttackerList.id, ", ".join(others), text)]


def check_squad_sizes(army: Army, settings: dict[str, Any]) -> list[Fault]:
    most: int = settings[SQUAD_LIMIT.name]
    return [
        Fault(SquadSize.id, unit.name, f"It has {len(unit.profiles)} models; the limit is {most}.")
        for unit in army.units
        if len(unit.profiles) > most
    ]


ATTACKER_ARMY: Final = army_setting(
    "attacker_army",
    "tyranids-750",
    "The attacker's army.",
    [check_points, check_troops_share, check_squad_sizes],
)
DEFENDER_ARMY: Final = army_setting(
    "defender_army", "imperial-guard-750", "The defender's army.", [check_points]
)


@mypyc_attr(allow_interpreted_subclasses=True)
class PointsAdvice(Rule):
    id = "ev.army.points"
    origin = WRITTEN
    standing = True
    text = "Armies of no more than 1,000 points are recommended."
    ruling = "A larger one gets a warning, and may play."
    settings = (RECOMMENDED_POINTS,)


@mypyc_attr(allow_interpreted_subclasses=True)
class AttackerList(Rule):
    id = "ev.army.attacker"
    origin = WRITTEN
    standing = True
    text = (
        "Beyond its HQ and two Troops, two thirds of the attacking army must be Troops, and at "
        "most a third Elites, Fast Attack or Heavy Support."
    )
    ruling = (
        "Shares are by points, and a dedicated transport counts with its squad. The dearest HQ "
        "and the two cheapest Troops are taken to be the required ones."
    )
    settings = (TROOPS_SHARE,)


@mypyc_attr(allow_interpreted_subclasses=True)
class SquadSize(Rule):
    id = "ev.army.squad-size"
    origin = WRITTEN
    standing = True
    text = "No attacking squad has over 15 models."
    settings = (SQUAD_LIMIT,)


@mypyc_attr(allow_interpreted_subclasses=True)
class NoDeepStrike(Rule):
    id = "ev.army.no-deep-strike"
    origin = WRITTEN
    standing = True
    text = "Nobody may Deep Strike or Infiltrate in the usual way. Jump troops are allowed."
    ruling = (
        "Units with those rules may be fielded. Nobody outflanks, and the defender keeps no "
        "reserves. Its scouts make their move; the attacker has none on the table to do so."
    )
    settings = (SCOUT_MOVES, DEFENDER_RESERVES)
    kinds = (DEPLOY,)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        decision.drop(TO_OUTFLANK)
        decision.drop(TO_DEEP_STRIKE)
        if not DEFENDER_RESERVES.of(game):
            decision.drop(HOLD_BACK)


@mypyc_attr(allow_interpreted_subclasses=True)
class DefenderReserves(Reserves):
    """The attacker makes the same rolls, but draws its squads blind."""

    def phase_started(self, game: Game) -> None:
        if game.active == DEFENDER:
            super().phase_started(game)


@mypyc_attr(allow_interpreted_subclasses=True)
class ScoutMoves(Scout):
    def applies(self, settings: dict[str, Any]) -> bool:
        return bool(settings[SCOUT_MOVES.name])


def is_ordinary_trooper(model: Model) -> bool:
    leaps = model.has("bounding-leap")
    return model.has(TROOPS) and is_on_foot(model) and not (leaps or model.has("swarm"))


@mypyc_attr(allow_interpreted_subclasses=True)
class WhoScores(Scoring):
    id = "ev.scoring"
    origin = WRITTEN
    text = (
        "Of the defender's units only ordinary Troops infantry score: no jetbikes, fast vehicles, "
        "jump troops, beasts or leapers, such as Hormagaunts."
    )
    ruling = (
        "That goes both for evacuating and for holding the bunker. Passengers hold it from their "
        "transport's hull."
    )

    def scores(self, game: Game, unit: Unit) -> bool:
        if unit.team == ATTACKER:
            return super().scores(game, unit)
        return any(is_ordinary_trooper(model) for model in unit.models)

    def units_at(self, game: Game, objective: Shape, team: int) -> list[Unit]:
        near = super().units_at(game, objective, team)
        return near if BLIPS_CONTEST.of(game) else [unit for unit in near if not unit.has("blip")]
