"""A replay cut down to what one seat may know."""

from msgspec.structs import replace

from wargym.core.errors import find_name
from wargym.core.events import PUBLIC
from wargym.render.record import ReplayEvent
from wargym.render.replay import Replay


def _after(hidden: ReplayEvent, event: ReplayEvent) -> ReplayEvent:
    """An event that also makes a hidden one's changes to the table, which anybody can see."""
    back = {state[0] for state in event.models}
    return replace(
        event,
        models=[state for state in hidden.models if state[0] not in back] + event.models,
        removed=[id for id in hidden.removed if id not in back] + event.removed,
        slain=hidden.slain + event.slain,
        profiles=hidden.profiles | event.profiles,
        scenery=event.scenery or hidden.scenery,
        counters=hidden.counters | event.counters,
    )


def as_seen_by(replay: Replay, seat: str) -> Replay:
    """Without the other team's secrets and options, and without the seed, which tells all."""
    seat = find_name("seat", seat, replay.seats)
    team, side = replay.seats[seat], seat.rpartition("_")[0]
    secret = {name for name, tally in replay.counters.items() if tally.seen_by not in ("", side)}
    events: list[ReplayEvent] = []
    hidden: ReplayEvent | None = None
    for event in replay.events:
        if hidden is not None:
            event, hidden = _after(hidden, event), None
        if event.known_to not in (PUBLIC, team):
            hidden = event
            continue
        if event.offers and replay.seats.get(event.seat) != team:
            event = replace(event, offers=[], chosen=0)
        if event.forecast:  # another seat's rests on what that seat knew
            event = replace(event, forecast={k: v for k, v in event.forecast.items() if k == seat})
        if secret and event.counters:
            known = {k: v for k, v in event.counters.items() if k.partition(".")[0] not in secret}
            event = replace(event, counters=known)
        events.append(event)
    units = {event.unit for event in events} | {state[1] for e in events for state in e.models}
    rules = {id for event in events for id in [event.rule, *event.also]}
    return replace(
        replay,
        seed=None,
        choices=[],
        units=[unit if id in units else ("", 0) for id, unit in enumerate(replay.units)],
        commanders=[seat if id in units else "" for id, seat in enumerate(replay.commanders)],
        rules={id: rule for id, rule in replay.rules.items() if id in rules},
        events=events,
    )
