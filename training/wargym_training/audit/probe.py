"""Scripted play: baselines, rule coverage, and games that never end."""

import itertools
from typing import Final

from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import lineup_of
from wargym_training.audit.findings import Pairing, pairing
from wargym_training.audit.study import PROBING, SCREENING, Study
from wargym_training.learn.league import League

PROBE_BOTS: Final = ["passive", "random", "greedy", "tactician"]


def probe(study: Study) -> list[Pairing]:
    """Every pairing of the bots."""
    rules = study.rules
    bots = [AgentSpec.parse(name) for name in PROBE_BOTS]
    teams = itertools.product(bots, repeat=len(rules.sides))
    lineups = [lineup_of(rules, dict(zip(rules.sides, agents, strict=True))) for agents in teams]
    study.arena.play_each(lineups, study.seeds.games(1))  # to learn what a game costs
    played = study.arena.play_each(lineups, study.fresh_games(PROBING / len(lineups)))
    return [
        pairing(rules, lineup, results) for lineup, results in zip(lineups, played, strict=True)
    ]


def strength(study: Study, league: League) -> list[Pairing]:
    """Each side's strongest playbook against each bot."""
    rules = study.rules
    lineups = []
    for side in rules.sides:
        learned = league.contest(side).agent(league.strongest(side), "learned")
        for bot in PROBE_BOTS[1:] if len(rules.sides) > 1 else PROBE_BOTS[:1]:
            lineups.append(lineup_of(rules, {"all": AgentSpec.parse(bot), side: learned}))
    played = study.arena.play_each(lineups, study.fresh_games(SCREENING / 2))
    return [
        pairing(rules, lineup, results) for lineup, results in zip(lineups, played, strict=True)
    ]
