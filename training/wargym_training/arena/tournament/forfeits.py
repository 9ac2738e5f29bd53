"""Games in which an agent that raises, or answers illegally, forfeits."""

import inspect
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Final, cast

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.errors import IllegalActionError, quoted
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View
from wargym_agents.specs import Adapted
from wargym_training.arena.arena import Lineup, Played, firings_of, play_seeds, results_of
from wargym_training.arena.batching import BatchQueue
from wargym_training.arena.playout import play_out
from wargym_training.arena.results import Results

MAX_ERROR_LENGTH: Final = 300


class _ForfeitError(Exception):
    """Its cause is what the agent did."""

    def __init__(self, seat: int) -> None:
        self.seat = seat


class _ForfeitOnError(Policy):
    """It tells an agent's fault from a rule's, which must stop the tournament."""

    def __init__(self, policy: Policy, seat: int) -> None:
        self.policy = policy
        self.seat = seat

    def reseed(self, seed: int) -> None:
        try:
            self.policy.reseed(seed)
        except (Exception, SystemExit) as error:
            raise _ForfeitError(self.seat) from error

    def act(self, view: View) -> int:
        decision = view.asked()
        options = len(decision.options)
        try:
            index = self.policy.act(view)
            if not 0 <= index < options:
                raise IllegalActionError(
                    f"It chose {quoted(index)}, but its {decision.kind} decision has options "
                    f"0 to {options - 1}."
                )
        except (Exception, SystemExit) as error:
            raise _ForfeitError(self.seat) from error
        return index


@dataclass(frozen=True)
class AgentFailure:
    seed: int
    seat: int
    turn: int
    error: str


@dataclass(frozen=True)
class PairingJob:
    recipe: Recipe
    lineup: Lineup
    seeds: list[int]

    def run(self) -> tuple[Results | None, list[AgentFailure]]:
        """The games that were played out, if any were, and the others."""
        rules = build_ruleset(self.recipe)

        def play(seed: int, policies: list[Policy]) -> Played | AgentFailure:
            game = start_game(rules, seed)
            watched: list[Policy] = [_ForfeitOnError(p, seat) for seat, p in enumerate(policies)]
            try:
                return play_out(game, watched), firings_of(game)
            except _ForfeitError as forfeit:
                error = _describe(cast(BaseException, forfeit.__cause__))
                return AgentFailure(seed, forfeit.seat, game.turn, error)

        games = play_seeds(rules, self.lineup, self.seeds, play)
        played = [game for game in games if not isinstance(game, AgentFailure)]
        failures = [game for game in games if isinstance(game, AgentFailure)]
        return results_of(played) if played else None, failures


def _describe(error: BaseException) -> str:
    if isinstance(error, IllegalActionError):
        return str(error)
    text = " ".join("".join(traceback.format_exception_only(error)).split())
    text = text[:MAX_ERROR_LENGTH].encode(errors="replace").decode()
    # The first frame is this module's, and the last may be deep in a library.
    frames = traceback.extract_tb(error.__traceback__)[1:]
    wrappers = (inspect.getfile(Adapted), inspect.getfile(BatchQueue))
    own = [frame for frame in frames if frame.filename not in wrappers]
    own = [frame for frame in own if frame.filename == own[0].filename]
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else text
