"""Models and units: the part of a game that changes most."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64, mypyc_attr

from wargym.core.declarations import MARK_NAMES
from wargym.core.geometry import FAR, TINY, Shape, check_place, disc, length
from wargym.core.profiles import Profile
from wargym.core.terrain import NEAREST_EDGE

# Where a unit is. The last two are final, and clones share a unit that has reached one.
INERT: Final = -1  # on the table and in the way, but in neither force: nothing can affect it
IN_RESERVE: Final = 0
ON_TABLE: Final = 1
CARRIED: Final = 2
DEPARTED: Final = 3
DESTROYED: Final = 4

NO_SEAT: Final = -1  # a unit that follows written behaviour
NO_MARKS: Final[dict[str, int]] = {}  # marks are replaced, never edited, so all can share this
NO_IDS: Final[list[int]] = []


def _is_marked(marks: dict[str, int], name: str) -> bool:
    # Most traits are never marks, and one shared set says so sooner than each unit's own marks.
    return marks is not NO_MARKS and name in MARK_NAMES and name in marks


@final
@mypyc_attr(acyclic=True)
class Model:
    def __init__(self, id: int, profile: Profile) -> None:
        # What is read most comes first, to share a line of the processor's cache.
        self.x = 0.0
        self.y = 0.0
        self.profile = profile
        self.wounds = profile.wounds
        self.radius = profile.radius
        self.hull: Shape | None = None  # once it is put down, unless its base is round
        self.z = 0.0
        self.marks = NO_MARKS
        self.id = id
        self.cos = 1.0  # the way that a vehicle faces
        self.sin = 0.0

    def copy(self) -> Model:
        twin = Model(self.id, self.profile)
        twin.wounds = self.wounds
        twin.x = self.x
        twin.y = self.y
        twin.z = self.z
        twin.cos = self.cos
        twin.sin = self.sin
        twin.hull = self.hull
        twin.marks = self.marks
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.id, self.profile), self.__getstate__()

    @property
    def is_leader(self) -> bool:
        return self.profile.is_leader

    @property
    def bound(self) -> float:
        """The radius of the least circle round it."""
        return self.radius if self.hull is None else self.hull.bound

    def has(self, trait: str) -> bool:
        """Whether its profile has a trait, or it bears a mark of that name."""
        return trait in self.profile.traits or _is_marked(self.marks, trait)

    def put(self, x: float, y: float, z: float = 0.0) -> None:
        check_place(x, y, z)
        self.x = x
        self.y = y
        self.z = z
        if self.profile.half_length > 0.0:
            self.hull = self.hull_at(x, y, self.cos, self.sin)

    def face(self, cos: float, sin: float) -> None:
        check_place(cos, sin, 0.0)
        self.cos = cos
        self.sin = sin
        self.put(self.x, self.y, self.z)

    def hull_at(self, x: float, y: float, cos: float, sin: float) -> Shape:
        return Shape(x, y, self.profile.half_length, self.radius, cos, sin)

    def outline(self) -> Shape:
        hull = self.hull
        return disc(self.x, self.y, self.radius) if hull is None else hull

    def gap(self, other: Model) -> float:
        """From base edge to base edge, height included."""
        if self.hull is None and other.hull is None:
            flat = length(self.x - other.x, self.y - other.y) - self.radius - other.radius
        elif other.hull is None:
            flat = self.gap_to(other.x, other.y) - other.radius
        elif self.hull is None:
            flat = other.gap_to(self.x, self.y) - self.radius
        else:
            flat = self.outline().gap(other.outline())
        return flat if self.z == other.z else length(max(0.0, flat), self.z - other.z)

    def gap_to(self, x: float, y: float) -> float:
        """From its base's edge to a point, seen from above."""
        if self.hull is None:
            return length(self.x - x, self.y - y) - self.radius
        return self.hull.distance(x, y)


NO_MODEL: Final = Model(-1, Profile("nobody"))


@final
@mypyc_attr(acyclic=True)
class Unit:
    """`models` holds only the living. Lists of ids and marks are replaced, never edited."""

    def __init__(
        self, id: int, name: str, team: int, seat: int, models: list[Model], traits: frozenset[str]
    ) -> None:
        self.models = models
        self.status = IN_RESERVE
        self.team = team
        self.inside = -1  # the piece that shelters it from all attack
        self.id = id
        self.traits = traits
        self.marks = NO_MARKS
        self.foes = NO_IDS  # the units that it is locked with
        self.name = name
        self.seat = seat
        self.size = len(models)  # at the start of the game
        self.phase_size = len(models)  # at the start of this phase
        self.edge = NEAREST_EDGE  # where it falls back to
        self.carrier = -1  # the transport that it is aboard
        self.falling_back = False
        self.grounded = 0  # its own turns that must end before it gets up
        self.done = False  # has spent this phase's action
        self.moved = False
        self.travelled = 0.0  # since its turn began
        self.ran = False
        self.shot_at = -1  # a target; see `piece_target`
        self.may_charge = True
        self.charged = False
        self.was_locked = False  # when this Assault phase began
        self.losses = 0  # wounds lost in this round of melee

    def copy(self) -> Unit:
        models = [model.copy() for model in self.models]
        twin = Unit(self.id, self.name, self.team, self.seat, models, self.traits)
        twin.marks = self.marks
        twin.status = self.status
        twin.size = self.size
        twin.phase_size = self.phase_size
        twin.edge = self.edge
        twin.inside = self.inside
        twin.carrier = self.carrier
        twin.foes = self.foes
        twin.falling_back = self.falling_back
        twin.grounded = self.grounded
        twin.done = self.done
        twin.moved = self.moved
        twin.travelled = self.travelled
        twin.ran = self.ran
        twin.shot_at = self.shot_at
        twin.may_charge = self.may_charge
        twin.charged = self.charged
        twin.was_locked = self.was_locked
        twin.losses = self.losses
        return twin

    def detached(self) -> Unit:
        """A copy that shares nothing that could be edited."""
        twin = self.copy()
        twin.marks = self.marks.copy()
        twin.foes = self.foes.copy()
        for model in twin.models:
            model.marks = model.marks.copy()
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            Unit,
            (self.id, self.name, self.team, self.seat, [], self.traits),
            self.__getstate__(),
        )

    @property
    def on_table(self) -> bool:
        return self.status == ON_TABLE

    @property
    def gone(self) -> bool:
        return self.status >= DEPARTED

    @property
    def exposed(self) -> bool:
        """On the table and not sheltered: it can be attacked, and is in others' way."""
        return self.status == ON_TABLE and self.inside < 0

    @property
    def locked(self) -> bool:
        return len(self.foes) > 0

    @property
    def is_free(self) -> bool:
        """Able to act of its own will."""
        return self.on_table and not (self.locked or self.falling_back or self.grounded > 0)

    @property
    def lead(self) -> Model:
        """Its first living model, or NO_MODEL."""
        return self.models[0] if self.models else NO_MODEL

    @property
    def is_monstrous(self) -> bool:
        return self.lead.profile.is_monstrous

    @property
    def is_vehicle(self) -> bool:
        return self.lead.profile.is_vehicle

    @property
    def wounds(self) -> int:
        total = 0
        for model in self.models:
            total += model.wounds
        return total

    def has(self, trait: str) -> bool:
        """Whether the whole unit has a trait, or bears a mark of that name."""
        return trait in self.traits or _is_marked(self.marks, trait)

    def anyone_has(self, trait: str) -> bool:
        lacking = NO_MODEL.profile
        for model in self.models:
            if (model.profile is not lacking or model.marks is not NO_MARKS) and model.has(trait):
                return True
            lacking = model.profile
        return self.has(trait)

    def model(self, id: int) -> Model:
        """The living model with this id, or NO_MODEL."""
        for model in self.models:
            if model.id == id:
                return model
        return NO_MODEL

    def centre(self) -> tuple[float, float]:
        x = y = 0.0
        for model in self.models:
            x += model.x
            y += model.y
        count = max(1.0, float(len(self.models)))
        return x / count, y / count

    def box(self) -> tuple[float, float, float, float]:
        """The west, north, east and south limits of its models."""
        west = north = FAR
        east = south = -FAR
        for model in self.models:
            bound = model.bound
            west = min(west, model.x - bound)
            east = max(east, model.x + bound)
            north = min(north, model.y - bound)
            south = max(south, model.y + bound)
        return west, north, east, south

    def nearest_to(self, x: float, y: float) -> Model:
        if len(self.models) <= 1:
            return self.lead
        index: i64 = 0
        best: i64 = 0
        least = FAR
        for model in self.models:
            gap = model.gap_to(x, y)
            best = index if gap < least else best
            least = min(least, gap)
            index += 1
        return self.models[best]

    def gap_to_model(self, other: Model) -> float:
        least = FAR
        for model in self.models:
            least = min(least, model.gap(other))
        return least

    def gap(self, other: Unit) -> float:
        """Between the two nearest models."""
        if len(self.models) == 1:
            lead = self.models[0]
            least = FAR
            for model in other.models:
                least = min(least, lead.gap(model))
            return least
        return self.gap_under(other, FAR, self.box())

    def gap_under(self, other: Unit, least: float, box: tuple[float, float, float, float]) -> float:
        """The lesser of `gap` and `least`. `box` is its own, which callers with many can keep."""
        for model in other.models:
            if _may_reach(model, box, least):
                least = min(least, self.gap_to_model(model))
        return least

    def is_within(self, other: Unit, reach: float) -> bool:
        """Whether `gap` is at most `reach`."""
        box = self.box()
        for model in other.models:
            if _may_reach(model, box, reach) and self.gap_to_model(model) <= reach:
                return True
        return False


@final
@mypyc_attr(acyclic=True)
class Footprint:
    """A unit as it stands now, for measuring to many places."""

    def __init__(self, unit: Unit) -> None:
        self.unit: Final = unit
        self.box: Final = unit.box()

    def may_reach(self, model: Model, reach: float) -> bool:
        """False only if a model is further than `reach` from all of it."""
        return _may_reach(model, self.box, reach)

    def gap_under(self, model: Model, least: float) -> float:
        """The lesser of `least` and the gap to a model."""
        if not self.may_reach(model, least):
            return least
        return min(least, self.unit.gap_to_model(model))


def _may_reach(model: Model, box: tuple[float, float, float, float], reach: float) -> bool:
    west, north, east, south = box
    dx = max(0.0, max(west - model.x, model.x - east))
    dy = max(0.0, max(north - model.y, model.y - south))
    reach = max(0.0, reach) + model.bound + TINY
    return dx * dx + dy * dy <= reach * reach


def _nobody() -> Unit:
    unit = Unit(-1, "", 2, NO_SEAT, [], frozenset())
    unit.status = DESTROYED
    return unit


# Stands in wherever no unit is concerned. Its team is the neutral dice stream.
NOBODY: Final = _nobody()


def piece_target(piece_id: int) -> int:
    """Targets are numbered from 0 up for units and from -2 down for terrain; -1 is none."""
    return -2 - piece_id
