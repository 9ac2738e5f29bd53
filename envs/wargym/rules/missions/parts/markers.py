"""Objective markers: where they go, and what they are worth."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision, Option, Step
from wargym.core.declarations import Kind, Tag
from wargym.core.dice import NEUTRAL
from wargym.core.game import SET_UP, Game
from wargym.core.geometry import TINY, disc, length
from wargym.core.profiles import MM_PER_INCH, Profile
from wargym.core.terrain import CLEARED, Ground, Table
from wargym.core.units import NOBODY, Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.missions.endings import HELPLESS
from wargym.rules.missions.parts.referee import Referee
from wargym.rules.missions.pitched_battle import seat_of, side_of
from wargym.rules.missions.vocabulary.areas import (
    HOME_AREAS,
    Area,
    area_name,
    area_words,
    holding_range,
    is_at,
    plots_of,
    reach_of,
)
from wargym.rules.missions.vocabulary.board import (
    IN_PLAY,
    MARKER_RADIUS,
    NO_TEAM,
    WRECKED,
    Marker,
    marker_at,
    markers_of,
    put_marker,
)
from wargym.rules.missions.vocabulary.filters import (
    ANY_UNITS,
    OBJECTIVE,
    SCORING_UNITS,
    is_near,
)
from wargym.rules.missions.vocabulary.holding import marker_holder
from wargym.rules.missions.vocabulary.part import HAPPEN, Part
from wargym.rules.missions.vocabulary.sides import BOTH, side_words
from wargym.rules.missions.vocabulary.timing import (
    BEFORE_ZONES,
    Roll,
    Timing,
    roll_of,
    roll_words,
    timing_words,
)
from wargym.rules.missions.vocabulary.words import inches, listed, sentence, spelt
from wargym.rules.placing import Region, place_near, strip, whole_table
from wargym.rules.vehicles.condition import IMMOBILISED

PLACE_MARKER: Final = Kind("place-marker", "placing a marker")
PUT_MARKER: Final = Tag("marker.place", "place the marker at")
MONUMENT: Final = Ground("marker", height=1.0, impassable=True)
KEEPING: Final = {"until-contested": "comes in range", "until-claimed": "holds it"}
MAX_MARKERS: Final = 24
PITCHES: Final = [12.0, 8.0, 6.0, 3.0, 1.5]
MOST_PLACES: Final = 60
ENOUGH_PLACES: Final = 20
AT_FIRST: Final = Timing(BEFORE_ZONES)


class Placing(NamedTuple):
    """The players place `number` markers in turn, and then `each_player` more of their own."""

    number: Roll | None = None
    each_player: Roll | None = None
    where: Area | None = None
    apart: float = 12.0
    from_edge: float = 12.0
    scatter: int | None = None  # dice
    at_random: bool = False


def is_open(table: Table, x: float, y: float) -> bool:
    """Whether a marker may lie at a point."""
    if table.edge_distance(x, y) < MARKER_RADIUS:
        return False
    return not any(piece.shape.is_within(x, y, MARKER_RADIUS) for piece in table.solids)


def drift(game: Game, x: float, y: float, dice: int) -> tuple[float, float]:
    """Scatter along an arrow, stopping short of the edge and of impassable ground."""
    ux, uy = game.dice.direction(NEUTRAL)
    span = float(game.dice.total(NEUTRAL, dice))
    while span > 0.0 and not is_open(game.table, x + ux * span, y + uy * span):
        span -= 0.25
    return x + ux * span, y + uy * span


@mypyc_attr(allow_interpreted_subclasses=True)
class Markers(Part):
    """A group of markers. Each of `fixed` is a point, or an area with one at each middle."""

    requires = (Referee,)

    def __init__(
        self,
        name: str = "markers",
        *,
        fixed: Sequence[str | tuple[float, float]] = (),
        placed: Placing | None = None,
        timing: Timing = AT_FIRST,
        side: str = BOTH,
        within: float | None = None,
        worth: Sequence[int] = (1,),
        nearest_centre_worth: int | None = None,
        hidden_until: str | None = None,
        keep_clear: float | None = None,
        impassable: bool = False,
        stays_held: str | None = None,
        one_per_unit: bool = False,
        armour: int | None = None,
        across: float = 2.0,
    ) -> None:
        self.declare("markers", name, timing, side)
        self.fixed = tuple(fixed)
        self.placed = placed
        self.within = within
        self.worth = tuple(worth)
        self.nearest_centre_worth = nearest_centre_worth
        self.hidden_until = hidden_until
        self.keep_clear = keep_clear
        self.impassable = impassable
        self.stays_held = stays_held
        self.one_per_unit = one_per_unit
        self.kinds = (PLACE_MARKER,)
        self.tags = (PUT_MARKER,)
        if armour is not None:
            traits = ["vehicle", OBJECTIVE]
            size = across * MM_PER_INCH
            body = Profile("Objective", armour=[armour] * 3, base=size, length=size, traits=traits)
            self.profiles = (body,)
            self.marks = (HELPLESS, IMMOBILISED)
        self.text = " ".join([sentence(words) for words in self._words()])

    def _words(self) -> list[str]:
        steps: list[str] = []
        if self.fixed:
            owner = f"{side_words(self.side)}'s"
            spots = [
                f"the middle of {area_name(spot)}".replace("its own", owner)
                if isinstance(spot, str)
                else f"({spot[0]:g}, {spot[1]:g})"
                for spot in self.fixed
            ]
            places = listed(spots).replace("the middle of the table's", "the")
            steps.append(f"one goes at {'each of ' if len(spots) > 1 else ''}{places}")
        placed = self.placed
        if placed is not None:
            steps.append(_placing_words(placed, self.side))
        label = f'the "{spelt(self.name)}" markers'
        if self.name in ("markers", "objectives"):
            label = "markers"
        words = [f"{label} are put out {timing_words(self.timing)}: {'; then '.join(steps)}"]
        worths = listed([str(worth) for worth in self.worth])
        if self.hidden_until is not None:
            until = "a unit comes in range" if self.hidden_until == "reached" else "the end"
            words.append(f"they are worth {worths}, and nobody knows which is which until {until}")
        elif self.worth != (1,):
            words.append(f"they count as {worths}{', in order' * (len(self.worth) > 1)}")
        for value, text in [
            (self.side != BOTH, f"they belong to {side_words(self.side)}"),
            (self.nearest_centre_worth is not None,
             f"the one nearest the centre counts as {self.nearest_centre_worth}"),
            (self.within is not None, f"they are held from {inches(self.within or 0.0)}"),
            (self.keep_clear is not None,
             f"nobody deploys within {inches(self.keep_clear or 0.0)} of one"),
            (self.impassable, "they are impassable"),
            (self.stays_held is not None,
             f"one that is left stays held until an enemy {KEEPING.get(self.stays_held or '')}"),
            (self.one_per_unit, "a unit holds only the one that is nearest to it"),
        ]:  # fmt: skip
            if value:
                words.append(text)
        for body in self.profiles:
            words.append(
                f"the enemy can attack each as an immobile vehicle of armour {body.armour[0]}"
            )
        return words

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if step.name != HAPPEN:
            self._ask(game, step.value, step.data)
            return
        teams = self.teams(game, step.value)
        if not teams:
            return
        owner = NO_TEAM if self.side == BOTH else teams[0]
        for spot in self.fixed:
            if not isinstance(spot, str):
                self._fix(game, spot[0], spot[1], owner)
                continue
            for team in teams if spot in HOME_AREAS else [owner]:
                for plot in plots_of(game, spot, team):
                    self._fix(game, plot.shape.x, plot.shape.y, team)
        placed = self.placed
        if placed is None:
            return
        if len(teams) == 2 and not placed.at_random:
            first = game.dice.roll_off()
            teams = [first, 1 - first]
            game.log(self, NOBODY, "{name} places the first marker", name=side_of(game, first))
        shared, each = placed.number, placed.each_player
        for index in range(0 if shared is None else roll_of(game, shared)):
            game.then(self, "place", NOBODY, teams[index % len(teams)], owner)
        for _ in range(0 if each is None else roll_of(game, each)):
            for team in teams:
                game.then(self, "place", NOBODY, team, team)

    def _fix(self, game: Game, x: float, y: float, owner: int) -> None:
        """Impassable terrain gives way to a marker that the mission fixes."""
        for piece in game.table.solids:
            if piece.shape.is_within(x, y, MARKER_RADIUS) and game.phase == SET_UP:
                game.table = game.table.turning(piece, CLEARED)
        self.add(game, x, y, owner)

    def _ask(self, game: Game, team: int, owner: int) -> None:
        places = self.places(game, team)
        placed = self.placed
        if not places:
            game.log(self, NOBODY, "There is no room for another marker")
        elif placed is not None and placed.at_random:
            x, y = places[game.dice.below(NEUTRAL, len(places))]
            self._drop(game, x, y, owner)
        else:
            game.remember("placing", places)
            game.ask(PLACE_MARKER, NOBODY, owner, self.name, seat_of(game, team))

    def places(self, game: Game, team: int) -> list[tuple[float, float]]:
        """The legal points of a grid that is as fine as a decision has room for."""
        found: list[tuple[float, float]] = []
        for pitch in PITCHES:
            finer = self._grid(game, team, pitch)
            if len(finer) > MOST_PLACES and found:
                break
            found = finer
            if len(found) >= ENOUGH_PLACES:
                break
        return found

    def _grid(self, game: Game, team: int, pitch: float) -> list[tuple[float, float]]:
        table, placed = game.table, self.placed
        assert placed is not None
        where, apart = placed.where, placed.apart - TINY
        others = [marker.shape for marker in markers_of(game) if marker.fate == IN_PLAY]
        columns = int((table.width / 2.0 - placed.from_edge) // pitch)
        rows = int((table.depth / 2.0 - placed.from_edge) // pitch)
        points: list[tuple[float, float]] = []
        for row in range(-rows, rows + 1):
            for column in range(-columns, columns + 1):
                x, y = table.width / 2.0 + column * pitch, table.depth / 2.0 + row * pitch
                if any(length(other.x - x, other.y - y) < apart for other in others):
                    continue
                if is_open(table, x, y) and (where is None or is_at(game, where, team, x, y)):
                    points.append((x, y))
        return points

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.data == self.name:
            places: list[tuple[float, float]] = game.recall("placing", None)
            if game.aim is not None:
                places = places + self._aimed(game, game.rules.seats[decision.seat_index].team)
            for x, y in places:
                decision.add(self, PUT_MARKER).at(x, y)

    def _aimed(self, game: Game, team: int) -> list[tuple[float, float]]:
        """The point that a person has picked, if the marker may lie there."""
        table, placed = game.table, self.placed
        assert placed is not None
        where, regions = placed.where, [whole_table(table)]
        if where is not None:
            plots = plots_of(game, where.name, team)
            regions = [Region(plot.shape.grown(reach_of(game, where, plot))) for plot in plots]
        points: list[tuple[float, float]] = []
        for region in regions:
            for edge in range(4):
                region.avoiding(strip(table, edge, placed.from_edge).shape, 0.0)
            for marker in markers_of(game):
                if marker.fate == IN_PLAY:
                    region.avoiding(disc(marker.shape.x, marker.shape.y, 0.0), placed.apart)
            for x, y in aimed_at(game, region, 0.0):
                if is_open(table, x, y) and (where is None or is_at(game, where, team, x, y)):
                    points = [(x, y)]
        return points

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        self._drop(game, option.x, option.y, decision.value)

    def _drop(self, game: Game, x: float, y: float, owner: int) -> None:
        placed = self.placed
        if placed is not None and placed.scatter:
            x, y = drift(game, x, y, placed.scatter)
        self.add(game, x, y, owner)

    def add(self, game: Game, x: float, y: float, owner: int = NO_TEAM) -> None:
        index, number = len(markers_of(game)), len(self._own(game))
        if index == MAX_MARKERS:
            return
        name = f"{spelt(self.name).removesuffix('s')} {number + 1}"
        body = -1
        if self.profiles and owner != NO_TEAM:
            unit = game.add_unit(name.capitalize(), owner, seat_of(game, owner), self.profiles)
            game.mark(unit, HELPLESS)
            game.mark_model(unit.lead, IMMOBILISED)
            place_near(game, unit, whole_table(game.table), x, y)
            body, x, y = unit.id, unit.lead.x, unit.lead.y
        elif self.impassable:
            game.table = game.table.adding(MONUMENT, marker_at(x, y))
        within = self.within
        reach = holding_range(game) if within is None else within
        marker = Marker(
            self.name, name, marker_at(x, y), reach, 0.0, self.hidden_until is not None, owner,
            is_kept=self.stays_held == "until-claimed", is_exclusive=self.one_per_unit,
            body=body, keep_clear=self.keep_clear or 0.0,
        )  # fmt: skip
        put_marker(game, index, marker)
        self.revalue(game)
        game.note(self, NOBODY, "{name}", name=f"{name.capitalize()} is at ({x:.1f}, {y:.1f})")

    def _own(self, game: Game) -> list[int]:
        return [at for at, marker in enumerate(markers_of(game)) if marker.group == self.name]

    def _unseen(self, game: Game) -> list[int]:
        """The worths that the hidden markers may have. Each is drawn only as it is revealed."""
        own = self._own(game)
        pool = [self.worth[at % len(self.worth)] for at in range(max(len(own), len(self.worth)))]
        for at in own:
            marker = markers_of(game)[at]
            if not marker.is_hidden:
                pool.remove(round(marker.worth))
        return pool

    def revalue(self, game: Game) -> None:
        own, markers, table = self._own(game), markers_of(game), game.table
        gaps = [markers[at].shape.distance(table.width / 2.0, table.depth / 2.0) for at in own]
        nearest = self.nearest_centre_worth
        for number, at in enumerate(own):
            marker = markers[at]
            worth = float(self.worth[number % len(self.worth)])
            if self.hidden_until is not None:
                pool = self._unseen(game)
                worth = sum(pool) / len(pool) if marker.is_hidden else marker.worth
            elif nearest is not None and number == gaps.index(min(gaps)):
                worth = float(nearest)
            if worth != marker.worth:
                put_marker(game, at, marker._replace(worth=worth))

    def reveal(self, game: Game, at: int) -> None:
        marker = markers_of(game)[at]
        if marker.is_hidden:
            pool = self._unseen(game)
            worth = pool[game.dice.roll(NEUTRAL, len(pool)) - 1]
            put_marker(game, at, marker._replace(worth=float(worth), is_hidden=False))
            self.revalue(game)
            game.note(self, NOBODY, "{name} is worth {a}", worth, name=marker.name.capitalize())

    def phase_ended(self, game: Game) -> None:
        if self.hidden_until != "reached" and not self.stays_held:
            return
        for at in self._own(game):
            marker = markers_of(game)[at]
            if marker.fate != IN_PLAY:
                continue
            if self.stays_held:
                holder = marker_holder(game, marker, SCORING_UNITS, ANY_UNITS)
                if holder != marker.claimed_by:
                    put_marker(game, at, marker._replace(claimed_by=holder))
                    whose = "nobody" if holder == NO_TEAM else side_of(game, holder)
                    game.log(self, NOBODY, "{name}", name=f"{whose} now has {marker.name}")
            if self.hidden_until == "reached" and marker.is_hidden:
                units = game.force(0) + game.force(1)
                if any(is_near(unit, marker.shape, marker.reach) for unit in units):
                    self.reveal(game, at)

    def battle_ended(self, game: Game) -> None:
        for at in self._own(game):
            self.reveal(game, at)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if self.profiles:
            for at in self._own(game):
                marker = markers_of(game)[at]
                if marker.body == unit.id:
                    put_marker(game, at, marker._replace(fate=WRECKED))
                    game.note(self)


def _placing_words(placed: Placing, side: str) -> str:
    shared, each, where = placed.number, placed.each_player, placed.where
    steps: list[str] = []
    if shared is not None:
        who = "the players take turns to place" if side == BOTH else f"{side_words(side)} places"
        steps.append(f"{'chance places' if placed.at_random else who} {roll_words(shared)}")
    if each is not None:
        steps.append(
            f"{side_words(side)} {'gets' if placed.at_random else 'places'} {roll_words(each)}"
        )
    limits = ["off impassable ground"] if where is None else [area_words(where)]
    if placed.apart > 0.0:
        limits.append(f"{inches(placed.apart)} or more from other markers")
    if placed.from_edge > 0.0:
        limits.append(f"{inches(placed.from_edge)} or more from the edges")
    scatter = f", and each then scatters {placed.scatter}D6" if placed.scatter else ""
    return f"{listed(steps)}, {listed(limits)}{scatter}"
