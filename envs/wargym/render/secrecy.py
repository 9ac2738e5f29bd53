"""A replay cut down to what one seat may know."""

from msgspec.structs import replace

from wargym.core.errors import find_name
from wargym.core.events import PUBLIC
from wargym.render.replay import Entry, Replay


def _after(hidden: Entry, entry: Entry) -> Entry:
    """An entry that also makes a hidden one's changes to the table, which anybody can see."""
    back = {state[0] for state in entry.models}
    return replace(
        entry,
        models=[state for state in hidden.models if state[0] not in back] + entry.models,
        removed=[id for id in hidden.removed if id not in back] + entry.removed,
        slain=hidden.slain + entry.slain,
        profiles=hidden.profiles | entry.profiles,
        scenery=entry.scenery or hidden.scenery,
        counters=hidden.counters | entry.counters,
    )


def as_seen_by(replay: Replay, seat: str) -> Replay:
    """Without the other team's secrets and options, and without the seed, which tells all."""
    seat = find_name("seat", seat, replay.seats)
    team, side = replay.seats[seat], seat.rpartition("_")[0]
    secret = {name for name, tally in replay.counters.items() if tally.seen_by not in ("", side)}
    events: list[Entry] = []
    hidden: Entry | None = None
    for entry in replay.events:
        if hidden is not None:
            entry, hidden = _after(hidden, entry), None
        if entry.known_to not in (PUBLIC, team):
            hidden = entry
            continue
        if entry.offers and replay.seats.get(entry.seat) != team:
            entry = replace(entry, offers=[], chosen=0)
        if secret and entry.counters:
            known = {k: v for k, v in entry.counters.items() if k.partition(".")[0] not in secret}
            entry = replace(entry, counters=known)
        events.append(entry)
    units = {entry.unit for entry in events} | {state[1] for e in events for state in e.models}
    rules = {id for entry in events for id in [entry.rule, *entry.also]}
    return replace(
        replay,
        seed=None,
        choices=[],
        units=[unit if id in units else ("", 0) for id, unit in enumerate(replay.units)],
        rules={id: rule for id, rule in replay.rules.items() if id in rules},
        events=events,
    )
