"""Finding good play for every side from nothing: a league of playbooks, and then odd play."""

from itertools import product
from typing import Final

from wargym.core.ruleset import Ruleset
from wargym_training.arena.stats import nash
from wargym_training.audit.census import take_census
from wargym_training.audit.explore import Explorer, scores_as_well
from wargym_training.audit.retraining import mixtures
from wargym_training.audit.series import Series, extend
from wargym_training.audit.study import Study
from wargym_training.learn.league import League

FEWEST_SWEPT: Final = 100  # games, or else exploring is skipped
SETTLING: Final = 0.1  # of the learning
MOST_SETTLED: Final = 2_000
CHECKING: Final = 0.15  # of the exploring, for trying its best styles on fresh seeds


def learn(study: Study, rules: Ruleset, steps: float, rounds: int) -> League:
    league = League(
        study.arena_for(rules), steps * (1.0 - SETTLING), rounds, study.seeds, study.respond
    )
    league.run(lambda text: study.announce(f"Learning: {text}"))
    _settle(study, league, steps * SETTLING)
    return league


def _settle(study: Study, league: League, steps: float) -> None:
    """Play more of the payoffs that the mixtures rest on, and solve the table again.

    Otherwise luck, or a tie between hopeless agents, could leave a side with poor play.
    """
    rules, rosters, seed = league.arena.rules, league.rosters, study.seeds.fresh()
    table, known = dict(league.cells), len(league.table_seeds)
    cells: dict[tuple[str, ...], Series] = {}
    for _ in range(2):
        wanted = []
        for pairing in product(*(zip(r.agents, r.weights, strict=True) for r in rosters)):
            agents = [agent for agent, _ in pairing]
            if len(rosters) == 1 or any(weight > 0 for _, weight in pairing):
                new = Series(
                    rules, dict(zip(rules.sides, agents, strict=True)), rules.sides[0], seed
                )
                wanted.append(cells.setdefault(tuple(agent.name for agent in agents), new))
        more = int(steps / 2 / len(wanted) / study.cost)
        if more == 0:
            return
        extend(study, [(series, min(MOST_SETTLED, len(series) + more)) for series in wanted])
        for names, series in cells.items():
            total = table[names] * known + series.scores.sum()
            league.cells[names] = float(total / (known + len(series)))
        for roster, weights in zip(rosters, nash(league.payoffs), strict=False):
            roster.weights = weights


def explore(study: Study, league: League, sweeping: float, exploring: float) -> dict[str, Explorer]:
    """Whatever beats a side's best play joins its mixture, and the next side faces that."""
    rules, explorers = league.arena.rules, {}
    share = 1.0 / len(rules.sides)
    for side in rules.sides if sweeping >= FEWEST_SWEPT * study.cost else []:
        study.stage(f"Restricting the {side} side's options")
        agents = mixtures(league)
        census = take_census(study, league.contest(side), agents[side])
        explorer = explorers[side] = Explorer(study, rules, agents, side, census)
        explorer.sweep(share * sweeping)
        study.stage(f"Exploring odd play for the {side} side")
        explorer.illuminate(share * exploring * (1.0 - CHECKING))
        if found := explorer.improvement(share * exploring * CHECKING):
            style = explorer.pruned(found[0], scores_as_well(study))
            league.admit(side, explorer.under(style)[side])
            _settle(study, league, share * exploring * CHECKING)
    return explorers


def good_play(study: Study, rules: Ruleset, steps: float, rounds: int) -> League:
    league = learn(study, rules, 0.65 * steps, rounds)
    explore(study, league, 0.2 * steps, 0.15 * steps)
    return league
