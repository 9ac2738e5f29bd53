"""`wargym train`: one side's policy, against an opponent or in self-play."""

from dataclasses import dataclass
from pathlib import Path
from typing import Final

from wargym.api.loading import changed_settings
from wargym.data.files import make_folder
from wargym_agents.playbook.book import Playbook, Terms
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.results import Floats
from wargym_training.learn.contest import Contest, Seeds
from wargym_training.learn.league import League
from wargym_training.learn.outside import BUILT_IN, Learner
from wargym_training.learn.responses import best_response, school

SELF_PLAY_ROUNDS: Final = 2
TEST_SHARE: Final = 0.06
MOST_TEST_GAMES: Final = 4_000


@dataclass(frozen=True)
class Trained:
    playbook: Playbook
    opponent: str
    scores: Floats  # against that opponent, on seeds that training never used


@dataclass(frozen=True)
class Saved:
    policy: str  # an agent spec: the folder, unless a learner gave a spec of its own
    opponent: str
    scores: Floats
    games: int


def train_playbook(
    arena: Arena,
    side: str,
    opponent: AgentSpec | None,
    steps: int,
    seed: int,
    learner: Learner | None = None,
) -> Trained:
    """With no opponent both sides learn, and the playbook can then play either."""
    rules, seeds = arena.rules, Seeds(seed)
    learning = steps * (1.0 - TEST_SHARE)
    respond = learner.respond if learner else best_response
    if opponent is None and len(rules.sides) > 1:
        league = League(arena, learning, SELF_PLAY_ROUNDS, seeds, respond)
        league.run()
        contest = league.contest(side)
        sides = {name: league.strongest(name) for name in rules.sides}
    else:
        contest = Contest(arena, side, opponent or AgentSpec.parse("passive"))
        schooling = school(contest, learning, seeds)
        sides = {side: respond(contest, schooling, [], learning, seeds).terms}
    scores = _test(contest, contest.agent(sides[side]), steps, seeds)
    playbook = _labelled(sides, arena, opponent, steps, seed, learner)
    return Trained(playbook, _opponent_name(contest), scores)


def train_into(
    folder: Path,
    arena: Arena,
    side: str,
    opponent: AgentSpec | None,
    steps: int,
    seed: int,
    learner: Learner | None,
) -> Saved:
    """Against a fixed opponent, a learner's agent is kept as it is, whatever its sort."""
    policy = str(folder)
    if learner is None or (opponent is None and len(arena.rules.sides) > 1):
        trained = train_playbook(arena, side, opponent, steps, seed, learner)
        trained.playbook.save(folder)
        against, scores = trained.opponent, trained.scores
    else:
        contest, seeds = Contest(arena, side, opponent or AgentSpec.parse("passive")), Seeds(seed)
        make_folder(folder)
        agent = learner.train(contest, steps * (1.0 - TEST_SHARE), seeds, folder)
        contest.play([agent], seeds.games(4))  # to learn what a game costs
        against, scores = _opponent_name(contest), _test(contest, agent, steps, seeds)
        if isinstance(agent.source, Playbook):
            _labelled(agent.source.sides, arena, opponent, steps, seed, learner).save(folder)
        else:
            policy = agent.name
    return Saved(policy, against, scores, arena.games + (learner.env_games if learner else 0))


def _test(contest: Contest, agent: AgentSpec, steps: int, seeds: Seeds) -> Floats:
    games = min(MOST_TEST_GAMES, contest.games_for(steps * TEST_SHARE))
    return contest.values([agent], seeds.games(games))[0]


def _opponent_name(contest: Contest) -> str:
    return contest.opponent.name if len(contest.rules.sides) > 1 else "the written behaviour"


def _labelled(
    sides: dict[str, Terms],
    arena: Arena,
    opponent: AgentSpec | None,
    steps: int,
    seed: int,
    learner: Learner | None,
) -> Playbook:
    about = {
        "method": learner.name if learner else BUILT_IN,
        "seed": seed,
        "steps": steps,
        "opponent": opponent.name if opponent else "self-play",
        "settings": changed_settings(arena.rules),
        "house_rules": arena.rules.recipe.house_fingerprints(),
    }
    return Playbook(scenario=arena.rules.name, sides=sides, training=about)
