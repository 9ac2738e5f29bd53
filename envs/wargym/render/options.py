"""The options behind a game's choices, and what each agent made of them."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from wargym.core.decisions import Option
from wargym.core.events import Choice
from wargym.core.game import Game
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View
from wargym.render.scene import Inches
from wargym.rules.free_choices import make_choice, option_for


class ScoredOption(Struct, array_like=True):
    """An option, with the place or the unit that it is about."""

    label: str
    tag: str
    place: tuple[Inches, Inches] | None = None
    target: int = -1
    score: float | None = None


def _scored(game: Game, option: Option, score: float | None) -> ScoredOption:
    place = (option.x, option.y) if option.has_place else None
    if place is None and option.target < -1:
        shape = game.piece(option.target).shape
        place = (shape.x, shape.y)
    return ScoredOption(
        option.label,
        option.tag,
        place and (round(place[0], 2), round(place[1], 2)),
        max(-1, option.target),
        round(score, 3) if score is not None and math.isfinite(score) else None,
    )


def scored_options(game: Game, scores: Sequence[float] = ()) -> list[ScoredOption]:
    """The pending decision's options. `scores` are left out unless there is one for each."""
    options = game.decision.options if game.decision else []
    fits = len(scores) == len(options)
    return [_scored(game, o, float(scores[at]) if fits else None) for at, o in enumerate(options)]


def _takes_only_a_view(method: Callable[..., object]) -> bool:
    """An agent may well have a helper of its own by the name of `scores`."""
    try:
        inspect.signature(method).bind(None)
    except TypeError:
        return False
    except ValueError:  # a compiled method need not say
        pass
    return True


def scores_of(policy: Any, view: View) -> list[float]:
    """What a policy's `scores(view)` gives; nothing if it has no such method."""
    while policy is not None:
        scorer: Callable[[View], Sequence[float]] | None = getattr(policy, "scores", None)
        if callable(scorer) and _takes_only_a_view(scorer):
            return list(scorer(view))
        # A mixture plays as its `current` member, and a user's object is wrapped as `owner`.
        policy = getattr(policy, "current", None) or getattr(policy, "owner", None)
    return []


def score_choices(
    game: Game, choices: Sequence[Choice], policies: Sequence[Policy | None]
) -> Iterator[tuple[str, list[ScoredOption]]]:
    """For each choice, its tag and its scored options.

    The game is played a second time, so that asking for scores cannot change the first.
    """
    again = start_game(game.rules, game.seed)
    for choice in choices:
        decision = again.decision
        if decision is None:
            return
        policy = policies[decision.seat_index] if isinstance(choice, int) else None
        scores = scores_of(policy, View(again, decision.seat_index, True))
        yield option_for(again, choice).tag, scored_options(again, scores) if scores else []
        make_choice(again, choice)
