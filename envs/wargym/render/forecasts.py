"""What a critic expected each seat to score, through a game."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Final

from wargym.core.events import Choice
from wargym.core.game import Game
from wargym.core.running.starting import start_game
from wargym.core.view import View
from wargym.rules.free_choices import make_choice

MOST_FORECASTS: Final = 400  # a longer game is judged at every second choice, or third...
# The final score that a view's seat can expect.
ValueFunction = Callable[[View], float]


def forecasts(
    game: Game, choices: Sequence[Choice], value: ValueFunction
) -> Iterator[dict[str, float]]:
    """By seat, just before each choice, in a second playing of the game."""
    again = start_game(game.rules, game.seed)
    every = math.ceil(len(choices) / MOST_FORECASTS)
    for number, choice in enumerate(choices):
        seats = [] if number % every else game.seats
        values = {seat: float(value(again.view(seat))) for seat in seats}
        yield {seat: round(guess, 2) for seat, guess in values.items() if math.isfinite(guess)}
        make_choice(again, choice)
