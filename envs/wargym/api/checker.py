"""`check_scenario`: what any scenario must get right, tried on random games."""

import contextlib
import io
import pickle
import random
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from wargym.api.environments.aec import WargymEnv
from wargym.api.environments.base import observation_space
from wargym.api.environments.gymnasium_env import SeatEnv
from wargym.api.environments.parallel import WargymParallelEnv
from wargym.api.loading import HouseRules, checked_seed, load_ruleset
from wargym.core.errors import UserError, quoted
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.scenario import Scenario
from wargym.core.view import View
from wargym.observe.encoder import Encoder
from wargym.observe.state import state_of
from wargym.rules.invariants import broken_invariants
from wargym.usercode.hooks import BLAME

MAX_GAMES: Final = 10_000
MAX_DECISIONS: Final = 200_000  # in one game
STRIDE: Final = 23  # the dearer checks run at one decision in this many, and at each new kind
LOOK_AHEAD: Final = 8
API_CYCLES: Final = 60


@dataclass(frozen=True)
class Fault:
    """`check` is one of `CHECKS`."""

    check: str
    text: str

    def __str__(self) -> str:
        return f"{self.check}: {self.text}"


class _BrokenError(Exception):
    pass


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _BrokenError(otherwise)


class _Walk:
    """Random games, which remember where they have got to, for the message if one fails."""

    def __init__(self, rules: Ruleset, seeds: range) -> None:
        self.rules = rules
        self.seeds = seeds
        self.where = ""

    def every_moment(self) -> Iterator[Game]:
        for seed in self.seeds:
            self.where = f"seed {seed}, while setting up"
            game, rng = start_game(self.rules, seed), random.Random(seed)
            for number in range(MAX_DECISIONS):
                self.where = f"seed {seed}, turn {game.turn}, decision {number}"
                yield game
                if game.decision is None:
                    break
                game.apply(rng.randrange(len(game.decision.options)))
            _require(game.over, "the game does not end")
            reason = game.outcome.reason if game.outcome else ""
            _require(not game.is_endless, reason)

    def some_decisions(self) -> Iterator[Game]:
        met: set[tuple[str, str]] = set()
        for number, game in enumerate(self.every_moment()):
            asked = game.decision
            if asked is not None and (number % STRIDE == 0 or (asked.seat, asked.kind) not in met):
                met.add((asked.seat, asked.kind))
                yield game


def _seen(view: View) -> object:
    """All that a seat is shown."""
    asked = view.decision
    options = None if asked is None else [(option.tag, option.label) for option in asked.options]
    units = [(unit.id, unit.name, unit.status, unit.wounds) for unit in view.units]
    return view.observation().tobytes(), options, view.counters, units


def _truth(game: Game) -> object:
    places = [(m.x, m.y, m.z, m.wounds, m.marks) for unit in game.units for m in unit.models]
    marks = [unit.marks for unit in game.units]
    return state_of(game).tobytes(), repr((places, marks, game.outcome)), game.fired


def _future(game: Game) -> list[object]:
    """Play a few decisions on, the same way each time."""
    rng, moments = random.Random(game.seed + game.steps), [_truth(game)]
    while game.decision is not None and len(moments) <= LOOK_AHEAD:
        game.apply(rng.randrange(len(game.decision.options)))
        moments.append(_truth(game))
    return moments


def _description(walk: _Walk) -> None:
    rules = walk.rules
    _require(rules.name, "the scenario has no name")
    _require(len(set(rules.seat_names)) == len(rules.seats), "two seats have the same name")
    for seat in rules.seats:
        _require(seat.team in (0, 1), f"{seat.name} is on team {seat.team}, not 0 or 1")
        _require(seat.team == rules.team_of(seat.side), f"the side {seat.side} is on both teams")
    for rule in rules.listed:
        _require(rule.text, f"the rule {rule.id} has no text")
    for name, setting in rules.declared.items():
        _require(setting.text, f"the setting {name} has no text")
        _require(setting.parse(setting.default) == setting.default, f"{name} has a bad default")
    for counter in rules.counters:
        _require(counter.scale > 0, f"the counter {counter.name} needs a scale above 0")


def _invariants(walk: _Walk) -> None:
    space = observation_space(Encoder(None, True))
    for game in walk.every_moment():
        faults = broken_invariants(game)
        _require(not faults, "; ".join(faults))
        for seat in game.seats if game.decision is None else [game.decision.seat]:
            _require(game.view(seat).observation() in space, f"{seat} sees a number out of range")
        if game.outcome is not None:
            scores = np.array(list(game.outcome.scores.values()))
            _require(np.isfinite(scores).all(), "a score is not finite")
            if walk.rules.scenario.scores_are_results:
                _require(abs(scores).max() <= 1, "a score is past 1: unset scores_are_results")


def _options(walk: _Walk) -> None:
    for game in walk.some_decisions():
        at = walk.where
        for index, option in enumerate(game.decision.options if game.decision else []):
            walk.where = f"{at}, option {option.label!r}"
            twin = game.clone()
            twin.apply(index)
            faults = broken_invariants(twin)
            _require(not faults, "; ".join(faults))
        walk.where = at


def _repeats(walk: _Walk) -> None:
    """Random play soon passes, so take each kind of option as often as it is offered."""
    tried: set[str] = set()
    for game in walk.every_moment():
        for option in game.decision.options if game.decision else []:
            if option.slot < 0 or option.tag in tried:
                continue
            tried.add(option.tag)
            twin = game.clone()
            while twin.decision is not None and twin.turn == game.turn:
                tags = [offered.tag for offered in twin.decision.options]
                twin.apply(tags.index(option.tag) if option.tag in tags else 0)
            _require(not twin.is_endless, twin.outcome.reason if twin.outcome else "")


def _cloning(walk: _Walk) -> None:
    for seed in walk.seeds:
        first, again = (_future(start_game(walk.rules, seed)) for _ in range(2))
        _require(first == again, f"two games from seed {seed} differ: roll with game.dice")
    for game in walk.some_decisions():
        before, watched = _truth(game), game.clone()
        pickled = pickle.loads(pickle.dumps(game))
        future = _future(game.clone())
        _require(_truth(game) == before, "playing a clone changes the original")
        _require(_future(game.clone()) == future, "two clones differ: keep state in the game")
        _require(_future(pickled) == future, "a pickled game plays differently")
        for seat in game.seats:
            watched.view(seat).observation()
        _require(_future(watched) == future, "observing a game changes it")


def _hidden_information(walk: _Walk) -> None:
    for number, game in enumerate(walk.some_decisions()):
        for index, seat in enumerate(walk.rules.seats):
            view = View(game, index)
            seen = _seen(view)
            drawn = view.sample(number).view(seat.name)
            _require(_seen(drawn) == seen, f"{seat.name} can tell a sample from the game")
            for secret, altered in _with_secrets_altered(game, view):
                leak = f"what {seat.name} sees depends on {secret}"
                _require(_seen(altered.view(seat.name)) == seen, leak)
            for counter in walk.rules.counters:
                if counter.seen_by not in ("", seat.side):
                    altered = game.clone()
                    altered.add_count(counter, 1)
                    samples = [g.view(seat.name).sample(number) for g in (game, altered)]
                    leak = f"samples give {counter.name} away to {seat.name}: define redraw"
                    _require(samples[0].count(counter) == samples[1].count(counter), leak)


def _with_secrets_altered(game: Game, view: View) -> Iterator[tuple[str, Game]]:
    for counter in game.rules.counters:
        if counter.seen_by not in ("", view.side):
            twin = game.clone()
            for seat in range(len(game.seats) if counter.each else 1):
                twin.add_count(counter, 1, seat)
            yield f"the counter {counter.name}", twin
    twin = game.clone()
    hidden = [u for u in twin.units if not u.gone and view.unit(u.id).id != u.id]
    for unit in hidden:
        unit.lead.wounds += 1
        unit.models.append(unit.lead.copy())
    if hidden:
        yield "a hidden unit", twin


def _api(walk: _Walk) -> None:
    from gymnasium.utils.env_checker import check_env
    from pettingzoo import test

    tests: Any = test  # it has no types
    rules = walk.rules
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("error")
        tests.api_test(WargymEnv(rules), API_CYCLES)
        tests.parallel_api_test(WargymParallelEnv(rules), API_CYCLES)
        tests.seed_test(lambda: WargymEnv(rules), API_CYCLES)
        tests.state_test(WargymEnv(rules), WargymParallelEnv(rules))
        tests.render_test(lambda render_mode: WargymEnv(rules, render_mode=render_mode))
        for side in rules.sides:
            check_env(SeatEnv(rules, seat=side, opponent="random"), skip_render_check=True)


CHECKS: Final[dict[str, Callable[[_Walk], None]]] = {
    "description": _description,
    "invariants": _invariants,
    "options": _options,
    "repeats": _repeats,
    "cloning": _cloning,
    "hidden-information": _hidden_information,
    "api": _api,
}


def _in_words(error: Exception) -> str:
    if isinstance(error, _BrokenError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    blame = [note for note in getattr(error, "__notes__", []) if note.startswith(BLAME)]
    return " ".join(
        [f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})", *blame]
    )


def check_scenario(
    scenario: str | type[Scenario] | Ruleset,
    games: int = 5,
    seed: int = 0,
    *,
    house_rules: HouseRules = (),
    **settings: object,
) -> list[Fault]:
    """The first fault that each check finds; empty if they all pass. Keywords are settings."""
    if not (isinstance(games, int) and 1 <= games <= MAX_GAMES):
        raise UserError(f"A check plays 1 to {MAX_GAMES} games, not {quoted(games)}.")
    rules = load_ruleset(scenario, settings, house_rules)
    first = checked_seed(seed)
    faults = []
    for name, check in CHECKS.items():
        walk = _Walk(rules, range(first, first + games))
        try:
            check(walk)
        except Exception as error:  # a scenario's own code may raise anything
            faults.append(Fault(name, _in_words(error) + (f" ({walk.where})" * bool(walk.where))))
    return faults
