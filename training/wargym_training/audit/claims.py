"""Claims are fixed first, and then tested together on fresh seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym.core.settings import BASE
from wargym_agents.playbook.book import Terms
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import game_seeds, replay_game
from wargym_training.arena.results import Floats, Results
from wargym_training.arena.stats import holm, mean_interval, p_above
from wargym_training.audit.findings import CONFIRMED, LEAD, Finding
from wargym_training.audit.study import CONFIRMING, COUNTERING, SCREENING, Study
from wargym_training.audit.words import recipe_subjects, recipe_words
from wargym_training.learn.contest import Contest
from wargym_training.learn.league import League

MAX_CLAIMS: Final = 5
SIGNIFICANCE: Final = 0.05
RULES_NAMED: Final = 4


@dataclass(frozen=True)
class Verdict:
    """What a claim's games showed. `values` has one figure a game, and their mean is the effect."""

    values: Floats
    holds: bool  # the effect is large enough to matter, and any further checks passed
    evidence: str
    floor: float = 0.0  # the test is that the effect is above this


@dataclass(frozen=True)
class Claim:
    """`arms` are agents for the side, all played on the same seeds. The first is the exploit."""

    kind: str
    side: str
    title: str
    measure: str
    contest: Contest
    arms: list[AgentSpec]
    recipe: Terms
    judge: Callable[[list[Results]], Verdict]
    shows: Callable[[Results], NDArray[np.bool_]]  # which of the first arm's games show it
    counter: str = ""


def answer(study: Study, league: League, side: str, agent: AgentSpec) -> tuple[Contest, str]:
    """Let the opponent adapt to an agent. Returns the harder contest, and the opponent's answer."""
    known = league.contest(side)
    rival = league.rival(side)
    if rival is None:
        return known, ""
    study.announce(f"Confirming: the {rival.side} side looks for an answer")
    reply = Contest(study.arena, rival.side, agent)
    fresh = reply.agent(
        league.respond(reply, study.steps * COUNTERING).terms, f"{rival.side}-answer"
    )
    before, after = reply.values([known.opponent, fresh], study.fresh_games(SCREENING))
    if after.mean() <= before.mean():
        return (
            known,
            f"A fresh search for the {rival.side} side found nothing better than its earlier play.",
        )
    return (
        Contest(study.arena, side, fresh),
        f"A fresh search lifted the {rival.side} side's mean score from {before.mean():+.2f} to "
        f"{after.mean():+.2f}. The figures are against that answer.",
    )


def typical_seed(results: Results, showing: NDArray[np.bool_]) -> int:
    """A game of middling length among those that show a finding, or among all if none does."""
    games = np.flatnonzero(showing) if showing.any() else np.arange(len(results))
    by_length = games[np.argsort(results.steps[games], kind="stable")]
    return results.seeds[int(by_length[len(games) // 2])]


def _rules_involved(study: Study, claim: Claim, results: Results, seed: int) -> list[str]:
    """The rules that offer the recipe's tags or end its game, and those it leans on most."""
    rules = study.rules
    tags = {term.tag for term in claim.recipe}
    named = [type(r).id for r in rules.active if tags & {tag.name for tag in type(r).tags}][:2]
    ending = replay_game(rules, claim.contest.lineup(claim.arms[0]), seed).events[-1].rule
    usual = study.arena.fired / study.arena.games
    excess = (results.fired / len(results) + 0.1) / (usual + 0.1)
    own = [r for r in rules.active if type(r).origin != BASE and excess[r.slot] > 1.2]
    leaned = [type(rule).id for rule in sorted(own, key=lambda rule: -excess[rule.slot])]
    return list(dict.fromkeys([ending, *named, *leaned]))[:RULES_NAMED]


def confirm(study: Study, claims: list[Claim]) -> list[Finding]:
    seed, games = study.seeds.fresh(), study.games_for(CONFIRMING)
    played, verdicts = [], []
    for claim in claims:
        study.announce(f"Confirming: {claim.kind}, {claim.side}")
        played.append(claim.contest.play(claim.arms, game_seeds(seed, games)))
        verdicts.append(claim.judge(played[-1]))
    p_values = holm([p_above(verdict.values, verdict.floor) for verdict in verdicts])
    findings = []
    for claim, arms, verdict, p_value in zip(claims, played, verdicts, p_values, strict=True):
        name = f"{claim.kind}-{claim.side}"
        confirmed = verdict.holds and p_value < SIGNIFICANCE
        lineups = [claim.contest.lineup(agent) for agent in claim.arms]
        typical = typical_seed(arms[0], claim.shows(arms[0]))
        commands = [
            study.match_command(lineup, f"{name}-{number + 1}", seed, games)
            for number, lineup in enumerate(lineups)
        ]
        findings.append(
            Finding(
                kind=claim.kind,
                side=claim.side,
                status=CONFIRMED if confirmed else LEAD,
                title=claim.title if confirmed else f"Suspected, but not shown: {claim.title}",
                subject=_rules_involved(study, claim, arms[0], typical)
                + recipe_subjects(claim.recipe),
                measure=claim.measure,
                effect=float(verdict.values.mean()),
                ci=mean_interval(verdict.values),
                games=games,
                evidence=verdict.evidence,
                recipe=recipe_words(study.rules, claim.recipe),
                counter=claim.counter,
                p_value=p_value,
                replay=study.save_replay(lineups[0], typical, name),
                policy=Path(study.save_agent(claim.contest.agent(claim.recipe), f"{name}-recipe"))
                .relative_to(study.folder)
                .as_posix(),
                reproduce=" && ".join(commands),
            )
        )
    return findings


def with_interval(values: Floats, form: str = "+.2f") -> str:
    low, high = mean_interval(values)
    return f"{values.mean():{form}} [{low:{form}}, {high:{form}}]"
