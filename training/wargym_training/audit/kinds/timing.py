"""`timing`: what an action is worth jumps from one turn to the next."""

from itertools import pairwise
from typing import Final

from wargym_agents.orders import Orders
from wargym_agents.playbook.book import When
from wargym_training.audit.case import Case, Claim
from wargym_training.audit.census import OWN, RECENT, Action
from wargym_training.audit.depth import TIMING
from wargym_training.audit.estimates import estimate
from wargym_training.audit.experiments import Experiment, Test
from wargym_training.audit.series import played
from wargym_training.audit.words import feature_words, orders_recipe, tag_words

MOST_TURNS: Final = 8
MOST_GAMES: Final = 500
OFFERED: Final = 0.25  # times a game, for a turn to count
SUDDEN: Final = 0.5  # of the whole range of its worth, in one step
JUMP: Final = 2.0  # of the smallest effect


def _turns(action: Action) -> list[int]:
    """Those in which it is on offer. An option that comes and goes is not what is meant here."""
    return sorted(turn for turn, count in action.by_turn.items() if count >= OFFERED)[:MOST_TURNS]


def _only_in(action: Action, turn: int) -> Orders:
    return action.take(When("turn", ">=", turn), When("turn", "<=", turn)), action.avoid()


def timing_claims(case: Case) -> list[Claim]:
    study = case.study
    hopes = [
        (explorer.leverage(action) + study.smallest * 3 * (action.interest == RECENT), side, action)
        for side, explorer in case.explorers.items()
        for action in explorer.census.actions
        if action.interest >= OWN and action.is_deed and len(_turns(action)) >= 3
    ]
    hopes = sorted(hopes, key=lambda hope: -hope[0])[: case.depth.timed]
    claims = []
    for _, side, action in hopes:
        study.stage(f"Searching: does timing matter to the {side} side?")
        turns, best = _turns(action), case.agents[side]
        ways = [(action.avoid(),), *(_only_in(action, turn) for turn in turns)]
        lineups = [case.agents | {side: best.under(orders)} for orders in ways]
        games = min(MOST_GAMES, study.games_for(TIMING / len(hopes) / len(ways)))
        never, *each = played(study, case.rules, lineups, side, games)
        scores = {turn: series.scores for turn, series in zip(turns, each, strict=True)}
        worth = {turn: float(values.mean()) for turn, values in scores.items()}
        steps = [sorted(pair, key=worth.__getitem__) for pair in pairwise(turns)]
        bad, good = max(steps, key=lambda pair: worth[pair[1]] - worth[pair[0]])
        jump = estimate(scores[good] - scores[bad])
        needed = max(SUDDEN * (max(worth.values()) - min(worth.values())), 2.0 * jump.error)
        comparable = abs(good - bad) == 1 and action.by_turn[bad] >= action.by_turn[good] / 2
        useful = worth[good] >= never.scores.mean() + study.smallest
        if comparable and useful and jump.mean >= max(needed, JUMP * study.smallest):
            claims.append(_claim(case, side, action, good, bad, worth, games))
    return claims


def _claim(
    case: Case, side: str, action: Action, good: int, bad: int, worth: dict[int, float], games: int
) -> Claim:
    rules = case.rules
    deed = tag_words(rules, action.tag) if action.tag else feature_words(rules, action.feature)
    profile = ", ".join(f"{turn}: {score:+.2f}" for turn, score in worth.items())
    measure = f"mean score with it in turn {good} only, less that with it in turn {bad} only"
    return Claim(
        "timing",
        side,
        f'For the {side} side, "{deed}" is worth far more in turn {good} than in turn {bad}.',
        Experiment(
            side=side,
            arms=[
                case.arm(f"in turn {good}", side, orders=_only_in(action, good), adapts="rival"),
                case.arm(f"in turn {bad}", side, orders=_only_in(action, bad)),
            ],
            tests=[Test(measure, "score", JUMP * case.study.smallest, less=1)],
        ),
        lambda trial: (
            f"Doing so in turn {good} and no other it {trial.showing()}, and in turn {bad} it "
            f"{trial.showing(1)}: a gap in score of {trial.effect.words()} over {trial.games:,} "
            f"paired games. In a first look of {games} games each, the scores by turn were "
            f"{profile}."
        ),
        orders_recipe(rules, _only_in(action, good)).replace("\nNever", "\nIn other turns, never"),
        [action.name],
        turn=good,
        interest=action.interest,
    )
