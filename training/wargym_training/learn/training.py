"""`wargym train`: one side's policy, against an opponent or in self-play."""

from dataclasses import dataclass
from typing import Final

from wargym.api.loading import changed_settings
from wargym_agents.playbook.book import Playbook
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.results import Floats
from wargym_training.learn.contest import Contest, Seeds
from wargym_training.learn.league import League
from wargym_training.learn.responses import best_response, school

METHODS: Final = ["evolve"]
SELF_PLAY_ROUNDS: Final = 2
TEST_SHARE: Final = 0.06
MOST_TEST_GAMES: Final = 4_000


@dataclass(frozen=True)
class Trained:
    playbook: Playbook
    opponent: str
    scores: Floats  # against that opponent, on seeds that training never used


def train_playbook(
    arena: Arena, side: str, opponent: AgentSpec | None, steps: int, seed: int
) -> Trained:
    """With no opponent both sides learn, and the playbook can then play either."""
    rules, seeds = arena.rules, Seeds(seed)
    learning = steps * (1.0 - TEST_SHARE)
    if opponent is None and len(rules.sides) > 1:
        league = League(arena, learning, SELF_PLAY_ROUNDS, seeds)
        league.run()
        contest = league.contest(side)
        sides = {name: league.strongest(name) for name in rules.sides}
    else:
        contest = Contest(arena, side, opponent or AgentSpec.parse("passive"))
        schooling = school(contest, learning, seeds)
        sides = {side: best_response(contest, schooling, [], learning, seeds).terms}
    games = min(MOST_TEST_GAMES, contest.games_for(steps * TEST_SHARE))
    scores = contest.values([contest.agent(sides[side])], seeds.games(games))[0]
    against = contest.opponent.name if len(rules.sides) > 1 else "the written behaviour"
    about = {
        "method": "evolve",
        "seed": seed,
        "steps": steps,
        "opponent": opponent.name if opponent else "self-play",
        "settings": changed_settings(rules),
        "house_rules": rules.recipe.house_fingerprints(),
    }
    return Trained(Playbook(scenario=rules.name, sides=sides, training=about), against, scores)
