"""`plan`: a plan beats good ordinary play by a wide margin, even after the opponent adapts."""

import zlib
from pathlib import PurePath
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.render.replay import Replay
from wargym_agents.plan.file import USUAL_BASE, save_plan
from wargym_agents.plan.stages import Plan
from wargym_agents.plan.wording import place_words, plan_recipe, plan_steps, steps_taken
from wargym_agents.specs import AgentSpec
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import Moment
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.hunt.observing import FIRED, event_columns, own_columns
from wargym_training.audit.hunt.trials import Candidate, key_of
from wargym_training.audit.search.context import AuditContext

WIDE_MARGIN: Final = 3.0  # of the least effect that matters
RULES_NAMED: Final = 3
UNUSUAL: Final = 1.5  # standard deviations above a rule's usual firings


def _rules_set_off(rules: Ruleset, found: Candidate, usual: Candidate) -> list[str]:
    """Those that fire far more under the plan than in usual play, the scenario's own first."""
    own, others = np.array(found.events), np.array(usual.events)
    excess = (own.mean(axis=0) - others.mean(axis=0)) / (others.std(axis=0) + 0.25)
    is_own = own_columns(rules)
    fired = [
        (not is_own[at], -excess[at], id)
        for (sort, id), at in event_columns(rules).items()
        if sort == FIRED and excess[at] >= UNUSUAL
    ]
    return [id for *_, id in sorted(fired)[:RULES_NAMED]]


def _moments(rules: Ruleset, plan: Plan, side: str, replay: Replay) -> list[Moment]:
    """The first time that each step is carried out, and that it has brought a unit to its place."""
    steps = plan_steps(rules, plan)
    picks = [number for number, event in enumerate(replay.events) if event.seat]
    moments: dict[tuple[int, bool], Moment] = {}
    for taken in steps_taken(rules, plan, side, replay.seed or 0, replay.choices):
        (group, stage), line = list(steps.items())[taken.step]
        if taken.has_arrived:
            caption = f"{taken.unit} has reached {place_words(plan[group].stages[stage].go_to)}."
        else:
            caption = f"{line} Here{f' {taken.unit}' * bool(taken.unit)}: {taken.option}."
        moment = Moment(taken.step, picks[taken.choice], taken.turn, caption)
        moments.setdefault((taken.step, taken.has_arrived), moment)
    return list(moments.values())


def _save(context: AuditContext, side: str, found: Candidate) -> str:
    """As a file that a person can edit. It is named for its content, as a side may have several."""
    name = f"{side}-plan-{zlib.crc32(key_of(found.plan)) % 10_000}"
    base = USUAL_BASE
    if found.base.source != AgentSpec.parse(USUAL_BASE).source:
        base = PurePath(context.folder.save_agent(found.base, f"{name}-base")).name
    path = f"policies/{name}.toml"
    save_plan(context.folder.path / path, found.plan, base, plan_recipe(context.rules, found.plan))
    return path


def plan_claim(
    context: AuditContext, side: str, agent: AgentSpec, found: Candidate, usual: Candidate
) -> Claim:
    """Usual play meets the same adapted opponent, so it is no answer that both can use the plan."""
    rules, plan, path = context.rules, found.plan, _save(context, side, found)
    tags = [tag for group in plan for stage in group.stages for tag in stage.take]
    return Claim(
        "plan",
        side,
        f"A set plan serves the {side} side far better than good ordinary play.",
        Experiment(
            side=side,
            conditions=[
                context.condition("the plan", side, agent, adapts="rival"),
                context.condition("usual play", side, adapts="as-first"),
            ],
            criteria=[
                Criterion(
                    "mean score with the plan, less that with usual play",
                    "score",
                    WIDE_MARGIN * context.min_effect,
                    null=context.min_effect,
                    baseline=1,
                )
            ],
        ),
        lambda evaluation: (
            f"Against an opponent who has had the chance to adapt, it {evaluation.describe()} with "
            f"the plan, and {evaluation.describe(1)} without, in {evaluation.games:,} games each. "
            f"To edit the plan or play against it, use the agent {path}."
        ),
        plan_recipe(rules, plan),
        list(dict.fromkeys([*_rules_set_off(rules, found, usual), *tags])),
        moments=lambda replay: _moments(rules, plan, side, replay),
    )
