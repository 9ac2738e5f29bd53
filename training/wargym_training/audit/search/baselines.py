"""Baselines: the bots against each other and against what was learned, and a look at good play."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym.core.ruleset import Ruleset
from wargym.render.scene import team_names
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Lineup, lineup_of, seats_of
from wargym_training.audit.findings import Heatmap, Pairing, Performance
from wargym_training.audit.games.measurements import performance_of
from wargym_training.audit.games.series import Agents, Series, extend
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.traces import TraceOptions, counter_slots
from wargym_training.learn.evaluator import SeedStream

BOTS: Final = ["passive", "random", "greedy", "tactician"]
MAX_BASELINE_GAMES: Final = 200
MAX_FINAL_GAMES: Final = 2_000


def _pairings(
    sim: Simulator, rules: Ruleset, lineups: list[Lineup], seeds: list[int]
) -> list[Pairing]:
    seats = {side: seats_of(rules, side) for side in rules.sides}
    return [
        Pairing(
            {side: lineup[own[0]].name for side, own in seats.items()},
            len(results),
            {side: float(results.score(own).mean()) for side, own in seats.items()},
            {side: float(results.wins(own).mean()) for side, own in seats.items()},
            float(1.0 - results.finished.mean()),
            float(results.turns.mean()),
        )
        for lineup, results in zip(lineups, sim.arena(rules).play_each(lineups, seeds), strict=True)
    ]


def play_baselines(
    sim: Simulator, rules: Ruleset, seeds: SeedStream, steps: float
) -> list[Pairing]:
    """Every pairing of the bots."""
    bots = [AgentSpec.parse(name) for name in BOTS]
    teams = itertools.product(bots, repeat=len(rules.sides))
    lineups = [lineup_of(rules, dict(zip(rules.sides, agents, strict=True))) for agents in teams]
    games = min(MAX_BASELINE_GAMES, sim.games_for(steps / len(lineups), at_least=1))
    return _pairings(sim, rules, lineups, seeds.next_game_seeds(games))


def play_against_bots(
    sim: Simulator, rules: Ruleset, agents: Agents, seeds: SeedStream, steps: float
) -> list[Pairing]:
    """Each side's best play against the better bots."""
    lineups = [
        lineup_of(rules, {"all": AgentSpec.parse(bot), side: replace(best, name="best")})
        for side, best in agents.items()
        for bot in (BOTS[2:] if len(rules.sides) > 1 else BOTS[:1])
    ]
    games = min(MAX_BASELINE_GAMES, sim.games_for(steps / len(lineups)))
    return _pairings(sim, rules, lineups, seeds.next_game_seeds(games))


def play_players(sim: Simulator, rules: Ruleset, agents: Agents, seed: int, steps: float) -> Series:
    """Games between the players, scored for the first side."""
    series = Series(rules, agents, rules.sides[0], seed, TraceOptions(places=True))
    extend(sim, [(series, min(MAX_FINAL_GAMES, sim.games_for(steps)))])
    return series


def set_up_facts(series: Series) -> Iterator[tuple[str, str, NDArray[np.bool_]]]:
    """What differs between set-ups: in words, by a counter's or rule's name, and game by game."""
    rules, opening = series.rules, series.results.opening
    slots = len(rules.counter_names)
    facts = [(f"{team_names(rules)[0]} has the first turn", "", opening[:, 0] == 0)]
    for counter in rules.counters:
        values = opening[:, 1 : 1 + slots][:, counter_slots(rules, counter.name)].sum(axis=1)
        above = values[values > values.mean()].min(initial=values.max())
        words = (
            counter.text if counter.scale == 1.0 else f"{counter.text} stands at {above:g} or more"
        )
        facts.append((words, counter.name, values >= above))
    for rule in rules.active:
        facts.append((f"{rule.id} takes effect", rule.id, opening[:, 1 + slots + rule.slot] > 0))
    return (fact for fact in facts if 0.1 <= fact[2].mean() <= 0.9)


def balance_by_set_up(series: Series) -> list[Performance]:
    """All the games, and then those on either side of who goes first, and of each role."""
    flags = {counter.name for counter in series.rules.counters if counter.scale == 1.0}
    rows = [performance_of("in all games", [series])]
    seen: list[NDArray[np.bool_]] = []
    for words, name, holds in set_up_facts(series):
        if (not name or name in flags) and not any((holds != other).all() for other in seen):
            seen.append(holds)
            rows.append(performance_of(f"if {words}", [series], holds))
            rows.append(performance_of(f"unless {words}", [series], ~holds))
    return rows


def heatmaps(series: Series) -> list[Heatmap]:
    grids = series.results.places.astype(int).tolist()
    return [
        Heatmap(team, *grid) for team, grid in zip(team_names(series.rules), grids, strict=True)
    ]
