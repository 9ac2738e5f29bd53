"""Choosing a finding's replay: a typical game of its recipe, in which every step happens."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.render.moments import moment_of
from wargym.render.replay import Replay
from wargym_agents.plan.wording import tag_words
from wargym_training.arena.arena import lineup_of, replay_game
from wargym_training.audit.confirm.tested import TestedClaim
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import Moment
from wargym_training.audit.games.series import Agents

MAX_WATCHED: Final = 12
CATCH_ALL: Final = "In every"  # how a recipe's last line starts, which is no step


@dataclass(frozen=True)
class Example:
    replay: Replay
    agents: Agents
    moments: list[Moment]
    opening: int  # the event at which it opens


def example_game(tested: TestedClaim) -> Example:
    claim, evaluation = tested.claim, tested.evaluation
    condition = evaluation.experiment.conditions[claim.replay_condition]
    steps = sum(not line.startswith(CATCH_ALL) for line in claim.recipe.splitlines())
    watched = []
    for run, seed in _typical_games(tested)[: MAX_WATCHED if claim.moments else 1]:
        agents = condition.agents(evaluation.experiment.side, run)
        rules = evaluation.series[claim.replay_condition][run].rules
        replay = replay_game(rules, lineup_of(rules, agents), seed)
        moments = claim.moments(replay) if claim.moments else _moments(claim, rules, replay)
        moments = sorted(moments, key=lambda moment: moment.event)
        opening = moments[0].event if moments else moment_of(replay, turn=_turn(claim, replay))
        watched.append(Example(replay, agents, moments, opening))
        if _steps_shown(watched[-1]) >= steps:
            break
    return max(watched, key=_steps_shown)


def _steps_shown(example: Example) -> int:
    return len({moment.step for moment in example.moments})


def _typical_games(tested: TestedClaim) -> list[tuple[int, int]]:
    """The training run and seed of each game that shows the claim, the most typical first."""
    games: list[tuple[bool, int, int, int]] = []
    for run, series in enumerate(tested.evaluation.series[tested.claim.replay_condition]):
        if len(series):
            results, shows = series.results, tested.claim.shows(series).tolist()
            games += zip(
                shows, results.steps.tolist(), [run] * len(series), results.seeds, strict=True
            )
    showing = sorted([game for game in games if game[0]] or games)
    order = sorted(range(len(showing)), key=lambda at: abs(at - len(showing) // 2))
    return [showing[at][2:] for at in order]


def _turn(claim: Claim, replay: Replay) -> int | None:
    """For a stall or a farm, the start of the longest spell with no model lost."""
    if claim.kind not in ("stall", "farm"):
        return claim.turn
    losses = np.unique([0, *(e.turn for e in replay.events if e.removed), replay.events[-1].turn])
    return int(losses[np.argmax(np.diff(losses))]) + 1 if len(losses) > 1 else 1


def _moments(claim: Claim, rules: Ruleset, replay: Replay) -> list[Moment]:
    """For a recipe of standing orders: where its side first takes each option that it names."""
    lines, moments = claim.recipe.lower().splitlines(), []
    for tag in (tag.name for tag in rules.tags if tag.name in claim.subject):
        words = tag_words(rules, tag)
        step = next((at for at, line in enumerate(lines) if words.lower() in line), None)
        at = moment_of(replay, [tag], claim.experiment.side, _turn(claim, replay))
        event = replay.events[at]
        if step is not None and event.tag == tag:
            mistake = "The mistake: " * (claim.kind == "trap")
            caption = f'{mistake}{event.actor or claim.experiment.side} chooses "{words}".'
            moments.append(Moment(step, at, event.turn, caption))
    return moments
