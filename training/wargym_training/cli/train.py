"""`wargym train`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from wargym.core.errors import UserError
from wargym.data.files import unused_path
from wargym_agents.playbook.book import policy_file
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.stats import score_interval
from wargym_training.arena.workers import Workers
from wargym_training.cli.flags import (
    BudgetFlag,
    HouseRulesFlag,
    JsonFlag,
    MethodFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    ruleset_from,
)
from wargym_training.cli.output import Meter, check_writable, deliver, say
from wargym_training.learn.outside import find_learner
from wargym_training.learn.training import train_into


def train(
    scenario: ScenarioArgument,
    side: Annotated[str | None, Option("--side", metavar="SIDE", help="The side to train.")] = None,
    method: MethodFlag = "evolve",
    opponent: Annotated[
        str | None, Option(metavar="SPEC", help="The agent to beat. Default: self-play.")
    ] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    budget: BudgetFlag = "quick",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The policy's folder. Default: a new one in runs/.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Learn a policy for one side. Its folder is then an agent spec."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    learner = find_learner(method)
    if side is None and len(rules.sides) > 1:
        raise UserError(f"Name the side to train, with --side. Choices: {', '.join(rules.sides)}.")
    side = rules.sides[0] if side is None else side.strip().lower()
    rules.team_of(side)
    rival = None if opponent is None else AgentSpec.parse(opponent)
    for other in rules.sides:
        if rival is not None and other != side:
            rival.check(rules, other)
    steps = budget_steps(budget)
    with Workers(workers) as pool:
        folder = out or unused_path(Path("runs", f"{rules.name}-{side}"))
        check_writable(policy_file(folder))
        with Meter(f"Training {side}", steps) as meter:
            arena = Arena(rules, pool, meter.count_steps)
            trained = train_into(folder, arena, side, rival, steps, seed, learner)
    score = float(trained.scores.mean())
    low, high = score_interval(trained.scores, type(rules.scenario).scores_are_results)
    document = {
        "policy": trained.policy,
        "side": side,
        "opponent": trained.opponent,
        "games": trained.games,
        "test_games": len(trained.scores),
        "score": score,
        "score_ci": [low, high],
    }
    text = (
        f"Played {trained.games:,} games. Against {trained.opponent}, on "
        f"{len(trained.scores):,} new seeds, "
        f"{side} scores {score:+.3f} [{low:+.3f}, {high:+.3f}].\n"
        f"Play it with: --agent {shlex.quote(f'{side}={trained.policy}')}"
    )
    deliver(document, as_json, None, lambda: say(text))
