"""They're Everywhere!, told by its results, as one of the two markers in its rules is notional."""

import math
from typing import ClassVar

from wargym.core.decisions import Decision, Option
from wargym.core.game import SET_UP, Game
from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.render.guides.guide import Guide
from wargym.rules.missions.endings import HOLDING_RANGE
from wargym.rules.missions.pitched_battle import DEPLOY
from wargym.rules.missions.vocabulary.filters import locate
from wargym.rules.missions.vocabulary.words import counted, listed
from wargym.scenarios.everywhere.armies import BLIPS_CONTEST, DEFENDER
from wargym.scenarios.everywhere.arrivals import WAITING
from wargym.scenarios.everywhere.divide import (
    KEEP,
    MUST_ADVANCE,
    SEND,
    SENT,
    SENT_POINTS,
    SENT_SHARE,
    Divide,
)
from wargym.scenarios.everywhere.outpost import (
    MARKER,
    DeployDefender,
    army_points,
    party_of,
    party_points,
    safe_line,
)
from wargym.scenarios.everywhere.scenario import scorers_in
from wargym.scenarios.everywhere.victory import (
    EVACUEES_NEEDED,
    HOLDS_OWN,
    POINTS_SHARE,
    has_evacuated,
)


def _points_due(game: Game) -> int:
    return math.ceil(SENT_SHARE.of(game) * army_points(game, DEFENDER))


def _evacuation(game: Game) -> str:
    if has_evacuated(game):
        return "done"
    line = safe_line(game.table)
    runners = [
        (max(0.0, line - max(model.x for model in body.models)), unit.name)
        for unit in game.units
        if unit.team == DEFENDER and not (unit.gone or unit.is_vehicle)
        if (body := locate(game, unit)).on_table and scorers_in(game, unit)
    ]
    if not runners:
        return "no Troops are left to make it"
    gap, name = min(runners)
    verb = "ended" if game.over else "is"
    return f'the nearest runner, {name}, {verb} {gap:.0f}" from the safe edge'


def _how_to_win(rules: Ruleset) -> list[str]:
    settings = rules.settings
    needed, share = settings[EVACUEES_NEEDED.name], settings[POINTS_SHARE.name]
    evacuees = "one model" if needed == 1 else f"{needed} models"
    as_well = f" {share:.0%} of its points must leave as well." if share else ""
    failure = (
        "the attacker wins, unless the defender holds the bunker, which is a draw"
        if settings[HOLDS_OWN.name]
        else "whoever holds the bunker wins, and if nobody does it is a draw"
    )
    return [
        "The defender wins if its evacuation succeeds and the attacker does not hold the "
        "bunker at the end. In full:",
        f"The evacuation: the defender must get {evacuees} of its Troops infantry, its runners, "
        f"off the safe edge, the green line, on foot or in a transport.{as_well}",
        "The bunker, under the flag: a side holds it with a Troops unit within "
        f'{settings[HOLDING_RANGE.name]:g}" of the flag. If any enemy unit is as near, it is '
        "contested and nobody holds it.",
        "If the evacuation succeeds, the defender wins, unless the attacker holds the bunker at "
        "the end, which is a draw.",
        f"If the evacuation fails, {failure}.",
        "An army that is wiped out loses at once.",
    ]


def _forces(rules: Ruleset) -> list[str]:
    settings = rules.settings
    onward = " Each of those must go at least half a move nearer the safe edge every turn."
    return [
        "The defender deploys in the outpost, the dashed square round the bunker. First it picks "
        f"units worth {settings[SENT_SHARE.name]:.0%} or more of its points to send towards safety."
        + (onward if settings[MUST_ADVANCE.name] else ""),
        "The attacker's squads come on as blips, the ? counters. A blip hides a squad or is a "
        "decoy, and only the attacker knows which. It goes through any terrain, and cannot be "
        "attacked" + ("." if settings[BLIPS_CONTEST.name] else " or contest the bunker."),
        "A blip is revealed if a defender can see it in the defender's Shooting phase, if a "
        "psyker or a model with an auspex (a scanner) is near, or when the attacker likes. When "
        "one proves real, the blips nearest the defenders are revealed too.",
    ]


class EverywhereGuide(Guide):
    words: ClassVar[dict[str, str]] = {
        "box": "outpost",
        "marker": "bunker",
        "attacker holds the objective": "attacker holds the bunker",
        "defender holds the objective": "defender holds the bunker",
        SENT_POINTS.text: "points ordered to set out",
        WAITING.text: "attacking squads yet to arrive",
    }

    def primer(self, rules: Ruleset) -> dict[str, list[str]]:
        if rules.house_ids:  # which may have changed any of it
            return {}
        return {"How to win": _how_to_win(rules), "How it plays": _forces(rules)}

    def progress(self, game: Game) -> list[str]:
        if game.phase == SET_UP:
            sent = [unit.name for unit in game.units if unit.has(SENT.name)]
            tally = f"{game.count(SENT_POINTS)} points; at least {_points_due(game)} must set out"
            return [f"Heading for safety: {listed(sent) if sent else 'nobody yet'} ({tally})."]
        lines = [f"Evacuation: {_evacuation(game)}."]
        if (waiting := game.count(WAITING)) and not game.over:
            lines.append(f"Yet to arrive: {counted(waiting, 'attacking squad')}.")
        return lines

    def notes(self, game: Game, unit: Unit) -> list[str]:
        return ["heading for safety"] if unit.has(SENT.name) else []

    def restriction(self, rule: Rule) -> str:
        if not isinstance(rule, Divide):
            return ""
        return (
            "It is heading for safety: it must move at least half a move nearer the safe edge, and "
            "may not run back."
        )

    def note(self, game: Game, decision: Decision) -> str:
        is_spilling = decision.sort is DEPLOY and any(
            isinstance(game.rules.by_slot[o.slot], DeployDefender) and o.value > 0
            for o in decision.options
        )
        return "The outpost has no room for it, so it may deploy just outside." * is_spilling

    def facts(self, game: Game, decision: Decision, option: Option) -> list[str]:
        unit = game.unit(decision.unit_id)
        if option.sort is SEND:
            party = listed([member.name for member in party_of(game, unit)])
            worth = "can" if scorers_in(game, unit) else "cannot"
            gap = safe_line(game.table) - game.table.zones[MARKER].shape.x
            is_heavy = not unit.is_vehicle and any(
                gun.kind == "heavy" for model in unit.models for gun in model.profile.guns
            )
            return [
                f"sends {party}: {party_points(game, unit)} points",
                f'it heads for the safe edge, {gap:.0f}" from the bunker, and {worth} complete the '
                "evacuation",
                "its heavy weapons cannot fire in a turn that it moves" * is_heavy,
            ]
        if option.sort is KEEP and (owed := _points_due(game) - game.count(SENT_POINTS)) > 0:
            return [
                f"{owed} more points must be sent, of the {decision.value} in your other undecided "
                "units. Once no choice is left, they are sent without asking"
            ]
        return []
