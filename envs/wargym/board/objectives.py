"""What a game is won by: its objectives, who holds them, and its rules of victory."""

from typing import Final, cast

from wargym.board.reading import id_or_none, read_outline
from wargym.board.records import Claim, Holder, Objective
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import Zone
from wargym.core.units import Unit
from wargym.rules.missions.endings import HOLDING_RANGE, Scoring
from wargym.rules.missions.goals import TOUCH, Goal, Prospects, holder_of_goal
from wargym.rules.missions.vocabulary.board import NO_TEAM, markers_of

# A rule with one of these as a part of its id says how the game is won.
GOAL_WORDS: Final = frozenset(
    ["mission", "victory", "end", "objective", "score", "scoring", "bonus", "beacon", "freed"]
)
BASE_GOALS: Final = ("core.mission.kill-points", "core.mission.wipe-out")


def goal_of(rules: Ruleset) -> tuple[str, ...]:
    sentences = [rules.scenario.summary]
    for rule in rules.active:
        words = set(rule.id.split("."))
        is_own = not rule.id.startswith(("core.", "codex."))
        if rule.id in BASE_GOALS or (is_own and words & GOAL_WORDS):
            # An ending's ruling says who wins by it, and what each scores.
            ruling = rule.ruling if words & {"victory", "end"} else ""
            # A rule's text gives the usual numbers.
            changed = ", ".join(
                f"{setting.name} is {rules.settings[setting.name]}"
                for setting in rule.settings
                if rules.settings[setting.name] != setting.default
            )
            parts = [rule.text, ruling, changed and f"(Here {changed}.)"]
            sentences.append(" ".join(filter(None, parts)))
    return tuple(sentence for sentence in sentences if sentence)


def _holder(holder: int, team: int) -> Holder | None:
    return None if holder == NO_TEAM else "friend" if holder == team else "enemy"


def _read_goal(game: Game, goal: Goal, held_by: Holder | None, known: frozenset[int]) -> Objective:
    marker = markers_of(game)[goal.marker] if goal.marker >= 0 else None
    is_captive = goal.sort == TOUCH and marker is None
    return Objective(
        name=goal.name,
        outline=read_outline(goal.shape),
        claim="other" if is_captive else cast(Claim, goal.sort),
        reach=goal.reach,
        held_by=held_by,
        worth=marker.worth if marker else 1.0,
        is_worth_hidden=marker is not None and marker.is_hidden,
        carrier_id=id_or_none(goal.carrier),
        claimant_ids=known.intersection(goal.claimants),
        contester_ids=known.intersection(goal.contesters),
    )


def _read_zone(game: Game, zone: Zone, team: int, known: frozenset[int]) -> Objective:
    scoring = next((rule for rule in game.rules.active if isinstance(rule, Scoring)), None)
    if scoring is None:
        return Objective(zone.name, read_outline(zone.shape), "other")
    units = [game.units[id] for id in known if not game.units[id].gone]
    return Objective(
        name=zone.name,
        outline=read_outline(zone.shape),
        claim="hold",
        reach=HOLDING_RANGE.of(game),
        held_by=_holder(scoring.holder(game, zone.shape), team),
        claimant_ids=frozenset(unit.id for unit in units if scoring.scores(game, unit)),
        contester_ids=frozenset(unit.id for unit in units if _contests(game, scoring, unit)),
    )


def _contests(game: Game, scoring: Scoring, unit: Unit) -> bool:
    return not unit.on_table or unit in scoring.units_at(game, unit.lead.outline(), unit.team)


def read_objectives(game: Game, team: int, known: frozenset[int]) -> tuple[Objective, ...]:
    """A mission's goals, or else the zones that a scenario calls objectives."""
    goals = Prospects(game, team).goals
    found = [_read_goal(game, g, _holder(holder_of_goal(game, g), team), known) for g in goals]
    if not markers_of(game):
        found += [_read_zone(game, z, team, known) for z in game.table.zones if z.is_objective]
    return tuple(found)
