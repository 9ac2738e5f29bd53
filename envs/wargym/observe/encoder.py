"""An environment's choice of observation, behind one interface."""

import threading
from typing import Any, cast, final

from wargym.core.decisions import Decision
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.observe.full import FullObserver
from wargym.observe.full_layout import BOUND, FullLayout
from wargym.observe.layout import LIMIT, SIZE
from wargym.observe.observer import FLOAT32, VectorObserver
from wargym.observe.state import STATE_SIZE, state_of


@final
class Encoder:
    """With no layout it gives the compact observation."""

    def __init__(self, layout: FullLayout | None, option_features: bool) -> None:
        self.layout = layout
        self.option_features = option_features
        self.size: int = SIZE if layout is None else layout.size
        self.state_size: int = STATE_SIZE if layout is None else layout.size
        self.bound: float = LIMIT if layout is None else BOUND
        self._threads: Any = threading.local()  # an observer's buffers belong to one thread

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.layout, self.option_features)

    def _full(self, rules: Ruleset, layout: FullLayout) -> FullObserver:
        observer: FullObserver | None = getattr(self._threads, "observer", None)
        if observer is None or observer.rules is not rules:
            observer = FullObserver(rules, layout)
            self._threads.observer = observer
        return observer

    def _observer(self, rules: Ruleset) -> VectorObserver | FullObserver:
        layout = self.layout
        return cast(VectorObserver, rules.observer) if layout is None else self._full(rules, layout)

    def _write(self, observer: VectorObserver | FullObserver, game: Game, seat: int) -> None:
        try:
            observer.write(game, seat, self.option_features)
        except Exception as error:
            game.explain(error)
            raise

    def write(self, game: Game, seat: int) -> Any:
        """A seat's observation in float64, good only until the next call."""
        observer = self._observer(game.rules)
        self._write(observer, game, seat)
        return observer.array

    def write_rows(self, games: list[Game], first: int, end: int, zeros: Any) -> None:
        """Into an array of zeros, for the seats to act. Most of a row need not be copied."""
        rules = games[first].rules
        observer = self._observer(rules)
        for row in range(end - 1, first - 1, -1):  # the last to step are still in the cache
            game = games[row]
            if game.rules is not rules:
                rules, observer = game.rules, self._observer(game.rules)
            self._write(observer, game, cast(Decision, game.decision).seat_index)
            observer.copy_into(zeros, row)

    def observe(self, game: Game, seat: int) -> Any:
        """A fresh observation."""
        return self.write(game, seat).astype(FLOAT32)

    def observe_waiting(self, game: Game, seat: int, unit: Unit) -> Any:
        """A fresh observation with no options, from where a unit stands."""
        observer = self._observer(game.rules)
        observer.write_waiting(game, seat, unit)
        return observer.array.astype(FLOAT32)

    def state(self, game: Game) -> Any:
        """A fresh state."""
        layout = self.layout
        if layout is None:
            return state_of(game)
        full = self._full(game.rules, layout)
        full.write_state(game)
        return full.array.astype(FLOAT32)
