"""`lottery`: the set-up foretells the winner, and skill barely matters."""

from typing import Final

import numpy as np

from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.games.traces import PLAIN_BOT
from wargym_training.audit.search.baselines import set_up_facts
from wargym_training.audit.search.context import AuditContext

FORETOLD: Final = 0.25  # above the half that chance gives
OPEN: Final = 0.15  # of games must go each way
TELLING: Final = 0.4  # correlation with the score, for a fact of the set-up to be named


def lottery_claims(context: AuditContext) -> list[Claim]:
    games, side = context.games, context.games.side
    scores = games.scores - (
        0.0 if context.rules.scenario.scores_are_results else games.scores.mean()
    )
    if min((scores > 0).mean(), (scores < 0).mean()) < OPEN:
        return []
    facts = [
        (float(np.corrcoef(holds, scores)[0, 1]), words, name)
        for words, name, holds in set_up_facts(games)
    ]
    facts = sorted((f for f in facts if abs(f[0]) >= TELLING), key=lambda f: -round(abs(f[0]), 2))
    recipe = "Set the game up, and see whom the set-up favours: no one fact was found that tells."
    if facts:
        way = "well" if facts[0][0] > 0 else "badly"
        recipe = f"Set the game up. The {side} side will do {way} if {facts[0][1]}."
    measure = "how often the set-up's result is repeated, less a half"
    return [
        Claim(
            "lottery",
            "all",
            "The set-up decides the game, and skill barely matters.",
            Experiment(
                side=side,
                conditions=[context.condition("the best play found", side)],
                criteria=[Criterion(measure, "foretold", FORETOLD)],
            ),
            lambda evaluation: (
                f"Each of {evaluation.games:,} games was played again from the end of its set-up, "
                f"with fresh dice and the bot {PLAIN_BOT} in the winner's place. It went the same "
                f"way {evaluation.effect.words('.0%', 0.5)} of the time, where chance gives 50%."
            ),
            f"{recipe}\nThen do the most damage that you can, and head for the objective.",
            [name for _, _, name in facts[:2] if name],
            turn=1,
        )
    ]
