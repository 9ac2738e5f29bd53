"""Flat Monte Carlo search on determinisations of the view, with a guide as the rollout policy."""

import random
import zlib
from collections.abc import Iterator
from typing import Any, Final

import numpy as np

from wargym.core.decisions import Option
from wargym.core.dice import derive_seed, seeded_dice
from wargym.core.game import Game
from wargym.core.geometry import summed
from wargym.core.view import Policy, View
from wargym_agents.luck import POINTS_AT, Luck, luck_of, no_luck
from wargym_agents.network.inputs.forces import points_left
from wargym_agents.pretrained import Critic
from wargym_agents.scripted.greedy import GREED, Greedy
from wargym_agents.scripted.scoring import TIE, FeatureWeights, ScoringAgent
from wargym_agents.scripted.tactician import Tactician

ROLLOUTS: Final = 16
MAX_ROLLOUTS: Final = 100_000
ROLLOUTS_PER_CANDIDATE: Final = 4  # there is one candidate for this many rollouts
MAX_STEPS: Final = 2_000  # in one rollout
MIN_LEAD: Final = 1.0  # standard errors by which an option must beat the guide's choice
SHORT_HORIZON_WEIGHT: Final = 0.5  # the share of a rollout's value that is taken as this phase ends
MATERIAL_WEIGHT: Final = 0.5  # it tells options apart where the critic thinks the game decided
GREEDY_WEIGHTS: Final = FeatureWeights(GREED)


def strength(game: Game, team: int) -> float:
    return summed([points_left(unit) for unit in game.units if unit.team == team and not unit.gone])


def leaf_value(critic: Critic, view: View, start: tuple[float, float]) -> float:
    """The critic's value and the share of each force left, luck aside. `start` is by team."""
    game, teams = view._game, (view.team, 1 - view.team)
    luck = [luck_of(game)[POINTS_AT + team] for team in teams]
    own, theirs = (
        (strength(game, team) + lost) / max(1.0, start[team])
        for team, lost in zip(teams, luck, strict=True)
    )
    value = critic.value(view) + MATERIAL_WEIGHT * (own - theirs)
    if game.outcome is None and game.rules.scenario.scores_are_results:
        value += critic.stake(view) * (luck[0] - luck[1])
    return value


class Search(Policy):
    """Successive halving over candidates, with common random numbers for dice and secrets."""

    def __init__(self, rollouts: int = ROLLOUTS, guide: Policy | None = None) -> None:
        self.rollouts = rollouts
        self.guide = guide or Greedy()
        self.critic = Critic()
        self.rng = random.Random(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return Search, (self.rollouts, self.guide), {"rng": self.rng}

    def __setstate__(self, state: dict[str, random.Random]) -> None:
        self.rng = state["rng"]

    def reseed(self, seed: int) -> None:
        self.rng.seed(seed)
        self.guide.reseed(seed)

    def act(self, view: View) -> int:
        priors = self._priors(view)
        values = self._successive_halving(view, priors)
        default, *others = values
        most_rollouts = max(len(returns) for returns in values.values())
        best, lead = default, 0.0
        for option in (other for other in others if len(values[other]) == most_rollouts):
            differences = np.subtract(values[option], values[default])
            margin = MIN_LEAD * (abs(priors[default] - priors[option]) > TIE)
            lower_bound = differences.mean() - margin * differences.std() / most_rollouts**0.5
            if lower_bound > lead:
                best, lead = option, lower_bound
        return best

    def try_options(self, view: View) -> dict[int, list[float]]:
        """Each candidate's value in each rollout that it got. The guide's choice is first."""
        return self._successive_halving(view, self._priors(view))

    def _priors(self, view: View) -> list[float]:
        bot = getattr(self.guide, "owner", self.guide)  # an uncompiled one comes wrapped
        if isinstance(bot, ScoringAgent | Tactician):
            return bot.score_options(view)
        priors: list[float] = getattr(self.guide, "scores", GREEDY_WEIGHTS.scores)(view)
        return priors

    def _successive_halving(self, view: View, priors: list[float]) -> dict[int, list[float]]:
        values: dict[int, list[float]] = {option: [] for option in self._candidates(view, priors)}
        default, *challengers = values
        options = view.asked().options
        left, rounds = self.rollouts, len(challengers).bit_length()
        for stage in range(rounds):
            per_candidate = max(1, left // (rounds - stage) // (1 + len(challengers)))
            for _ in range(min(per_candidate, left // (1 + len(challengers)))):
                root = view.sample(self.rng.getrandbits(52))
                start = strength(root, 0), strength(root, 1)
                for option in [default, *challengers]:
                    short, long = (
                        leaf_value(self.critic, View(game, view.seat_index), start)
                        for game in self._rollout(root, option, options[option])
                    )
                    values[option].append(
                        SHORT_HORIZON_WEIGHT * short + (1.0 - SHORT_HORIZON_WEIGHT) * long
                    )
                    left -= 1
            challengers.sort(key=lambda option: -summed(values[option]))
            del challengers[len(challengers) // 2 :]
        return values

    def _candidates(self, view: View, priors: list[float]) -> list[int]:
        """The guide's choice, then the one with the highest prior of each tag, then the rest."""
        options = view.asked().options
        ranked = sorted(range(len(options)), key=lambda index: -priors[index])
        default = self.guide.act(view)
        by_tag = {options[default].tag: default}
        for index in ranked:
            by_tag.setdefault(options[index].tag, index)
        ordered = list(dict.fromkeys([*by_tag.values(), *ranked]))
        return ordered[: max(2, self.rollouts // ROLLOUTS_PER_CANDIDATE)]

    def _rollout(self, root: Game, index: int, option: Option) -> Iterator[Game]:
        """The game as this phase ends, and again as the same phase ends in the next turn."""
        game = root.clone()
        game.listener = Luck(no_luck())
        views = [View(game, seat) for seat in range(len(game.rules.seats))]
        moment, came_round = (root.active, root.phase), False
        # A question whose options depend on a secret is put again in a sample.
        offered = [] if root.decision is None else root.decision.options
        if offered[index : index + 1] == [option]:
            game.pick(index)
        elif option.label in (labels := [other.label for other in offered]):
            game.pick(labels.index(option.label))
        phases, last = 0, (root.turn, *moment)
        while game.decision is not None and game.steps < root.steps + MAX_STEPS:
            if (now := (game.turn, game.active, game.phase)) != last:
                if not phases:
                    yield game
                phases, last = phases + 1, now
                if game.turn > root.turn + 1 or came_round:
                    break
                came_round = game.turn > root.turn and now[1:] == moment
                # Each phase has dice of its own, so that one more roll does not shift all the rest.
                game.dice = seeded_dice(derive_seed(root.seed, zlib.crc32(repr(now).encode())))
            game.pick(self.guide.act(views[game.decision.seat_index]))
        yield from [game] * (1 if phases else 2)
