"""An environment's choice of observation, behind one interface."""

import threading
from typing import Any, cast, final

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

    def write(self, game: Game, seat: int) -> Any:
        """A seat's observation in float64, good only until the next call."""
        layout = self.layout
        try:
            if layout is None:
                compact = cast(VectorObserver, game.rules.observer)
                compact.write(game, seat, self.option_features)
                return compact.array
            full = self._full(game.rules, layout)
            full.write(game, seat, self.option_features)
            return full.array
        except Exception as error:
            game.explain(error)
            raise

    def write_into(self, game: Game, seat: int, zeros: Any, row: int) -> None:
        """`write`, into a row of an array of zeros. Most of an observation need not be copied."""
        layout = self.layout
        try:
            if layout is None:
                compact = cast(VectorObserver, game.rules.observer)
                compact.write(game, seat, self.option_features)
                compact.copy_into(zeros, row)
            else:
                full = self._full(game.rules, layout)
                full.write(game, seat, self.option_features)
                full.copy_into(zeros, row)
        except Exception as error:
            game.explain(error)
            raise

    def observe(self, game: Game, seat: int) -> Any:
        """A fresh observation."""
        return self.write(game, seat).astype(FLOAT32)

    def observe_waiting(self, game: Game, seat: int, unit: Unit) -> Any:
        """A fresh observation with no options, from where a unit stands."""
        layout = self.layout
        if layout is None:
            compact = cast(VectorObserver, game.rules.observer)
            compact.write_waiting(game, seat, unit)
            return compact.written()
        full = self._full(game.rules, layout)
        full.write_waiting(game, seat, unit)
        return full.array.astype(FLOAT32)

    def state(self, game: Game) -> Any:
        """A fresh state."""
        layout = self.layout
        if layout is None:
            return state_of(game)
        full = self._full(game.rules, layout)
        full.write_state(game)
        return full.array.astype(FLOAT32)
