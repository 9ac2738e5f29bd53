"""Finding one's way in a replay. A moment is the index of an event."""

from collections.abc import Iterable
from typing import Final

from wargym.core.errors import UserError
from wargym.core.game import SET_UP
from wargym.render.replay import Entry, Replay

LONGEST_BEAT: Final = 120


def moment_of(
    replay: Replay, subject: Iterable[str] = (), side: str = "", turn: int | None = None
) -> int:
    """The first moment, from `turn` on, that shows one of some rule ids, tags or counters.

    With a `side`, only that side's choices count. If nothing matches, it is the start of `turn`,
    or of the first turn.
    """
    names = set(subject)
    events = replay.events
    in_play = (at for at, e in enumerate(events) if e.phase != SET_UP and e.turn >= (turn or 1))
    start = next(in_play, max(0, len(events) - 1))

    def shows(entry: Entry) -> bool:
        if entry.seat:
            return entry.tag in names and side in ("", entry.seat.rpartition("_")[0])
        counters = [name.partition(".")[0] for name in entry.counters]
        return not names.isdisjoint([entry.rule, *entry.also, *counters])

    order = [*range(start, len(events)), *(range(start) if turn is None else [])]
    return next((at for at in order if shows(events[at])), start)


def checked_moment(replay: Replay, moment: int) -> int:
    """A negative moment counts from the end."""
    count = len(replay.events)
    if not count:
        raise UserError("The replay has no events to show.")
    if not -count <= moment < count:
        raise UserError(f"This replay has moments 0 to {count - 1}, not {moment}.")
    return moment % count


def beats(events: list[Entry]) -> list[int]:
    """Where each action starts: a choice with what follows from it, or what one unit does."""
    starts: list[int] = []
    doer: int | None = None
    for at, entry in enumerate(events):
        last = events[at - 1]
        shows = bool(entry.traces) or (bool(entry.models) and not (last.dice or entry.removed))
        if (
            not starts
            or entry.seat
            or (entry.turn, entry.team, entry.phase) != (last.turn, last.team, last.phase)
            or (shows and doer not in (None, entry.unit))
            or at - starts[-1] >= LONGEST_BEAT
        ):
            starts.append(at)
            doer = None
        if shows and not entry.seat:
            doer = entry.unit
    return starts
