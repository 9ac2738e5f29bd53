"""Choosing a finding's replay: a typical game of its recipe, in which every step happens."""

from dataclasses import dataclass
from itertools import islice
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.render.moments import moment_of
from wargym.render.replay import Replay
from wargym_agents.orders import Orders
from wargym_agents.plan.wording import tag_words
from wargym_training.arena.arena import lineup_of, replay_game
from wargym_training.audit.confirm.tested import TestedClaim
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import Moment
from wargym_training.audit.games.series import Agents
from wargym_training.audit.ruleset.wording import order_words, sentence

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
    side, watched = evaluation.experiment.side, []
    steps = sum(not line.startswith(CATCH_ALL) for line in claim.recipe.splitlines())
    steps = steps if claim.moments else len(set(_tag_steps(claim, evaluation.rules).values()))
    for run, seed in _typical_games(tested)[:MAX_WATCHED]:
        agents = condition.agents(side, run)
        rules = evaluation.series[claim.replay_condition][run].rules
        replay = replay_game(rules, lineup_of(rules, agents), seed)
        moments = claim.moments(replay) if claim.moments else _tag_moments(claim, rules, replay)
        moments += _feature_moments(claim, rules, replay, agents[side].parts()[0].orders)
        moments.sort(key=lambda moment: moment.event)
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


def _step_with(claim: Claim, words: str) -> int | None:
    lines = claim.recipe.lower().splitlines()
    return next((at for at, line in enumerate(lines) if words.lower() in line), None)


def _tag_steps(claim: Claim, rules: Ruleset) -> dict[str, int]:
    """The recipe's line for each option that it names."""
    tags = [tag.name for tag in rules.tags if tag.name in claim.subject]
    steps = {tag: _step_with(claim, tag_words(rules, tag)) for tag in tags}
    return {tag: step for tag, step in steps.items() if step is not None}


def _tag_moments(claim: Claim, rules: Ruleset, replay: Replay) -> list[Moment]:
    """Where its side first takes each of those options."""
    moments = []
    for tag, step in _tag_steps(claim, rules).items():
        at = moment_of(replay, [tag], claim.experiment.side, _turn(claim, replay))
        event = replay.events[at]
        if event.tag == tag:
            mistake = "The mistake: " * (claim.kind == "trap")
            who = event.actor or claim.experiment.side
            caption = f'{mistake}{who} chooses "{tag_words(rules, tag)}".'
            moments.append(Moment(step, at, event.turn, caption))
    return moments


def _feature_moments(claim: Claim, rules: Ruleset, replay: Replay, orders: Orders) -> list[Moment]:
    """An order such as "keep away" binds every choice, so the first of its sort shows it."""
    side, moments = claim.experiment.side, []
    for order in (order for order in orders if order.feature and not order.when):
        words = order_words(rules, order)
        phase = "shooting" if order.feature == "is_attack" else "movement"
        choices = (
            (at, event)
            for at, event in enumerate(replay.events)
            if event.seat.rpartition("_")[0] == side and event.phase == phase
        )
        if (step := _step_with(claim, words)) is not None:
            for at, event in islice(choices, 1):
                caption = f"{sentence(words)} Here {event.actor or side}: {event.text}."
                moments.append(Moment(step, at, event.turn, caption))
    return moments
