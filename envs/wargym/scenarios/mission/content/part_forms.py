"""The keys of each sort of part in a mission file."""

from typing import Annotated, Literal

from msgspec import Meta, field

from wargym.data.forms import Name
from wargym.scenarios.mission.content.form_values import (
    D6,
    MAX_PARTS,
    Amount,
    Bonus,
    Choices,
    Coordinate,
    EarlyMoment,
    Edge,
    Few,
    Form,
    Inches,
    Length,
    Points,
    Rolled,
    SaveRoll,
    Side,
    Text,
    Turn,
    TurnMoment,
    UnitMoment,
    Words,
    read_rolled,
)


class PartForm(Form, kw_only=True):
    name: Annotated[Name, "Its name, for other parts, its settings and the log."] = ""
    ruling: Annotated[Text, "What you decided where the mission's text is silent."] = ""


class ConditionForm(Form, kw_only=True):
    """A condition, in `if`. It has one of the first five keys, which names one of the Things."""

    any: Annotated[Name | None, "The side has one or more of this thing."] = None
    no: Annotated[Name | None, "It has none."] = None
    all: Annotated[Name | None, "It has all that there are."] = None
    most: Annotated[Name | None, "It has more than the enemy (by `at_least`, if given)."] = None
    count: Annotated[Name | None, "It has as many as the next three keys say."] = None
    at_least: Annotated[Amount | None, "The least that will do."] = None
    at_most: Annotated[Amount | None, "The most that will do."] = None
    percent: Annotated[
        Annotated[int, Meta(ge=1, le=100)] | None, "The least share of all that there are."
    ] = None
    units: Annotated[Words | None, "Which units: see Units."] = None
    where: Annotated[Name | None, "In which area: see Areas."] = None
    within: Annotated[Inches | None, "How far from `where` still counts as there."] = None
    wholly: Annotated[bool | None, "Whether every model must be there."] = None
    of: Annotated[Words | None, "Which groups of markers, or which scores. Default: all."] = None
    by: Annotated[Words | None, "Which units must have made the kill."] = None
    contested_by: Annotated[Words | None, "Which enemy units contest. Default: all."] = None


Conditions = Annotated[list[ConditionForm], Meta(max_length=8)]
Turns = Annotated[list[Turn], Meta(max_length=30)]


class Timed(PartForm, kw_only=True):
    turns: Annotated[Turns, "Only in these game turns."] = []
    from_turn: Annotated[Turn | None, "The first game turn in which it counts."] = None
    until_turn: Annotated[Turn | None, "The last game turn in which it counts."] = None
    side: Annotated[Side | None, "Which side it is for. Default: both."] = None


class Conditional(Timed, kw_only=True):
    conditions: Annotated[Conditions, "Conditions that must all hold."] = field(
        name="if", default=[]
    )


class ZoneForm(PartForm, kw_only=True):
    """Named ground. Give `area` or `at`, and at most one of `size`, `radius` and `depth`."""

    area: Annotated[Name | None, "One area to start from, such as `centre` or `north-edge`."] = None
    at: Annotated[
        tuple[Coordinate, Coordinate] | None,
        "Its middle: inches east and south of the north-west corner.",
    ] = None
    size: Annotated[tuple[Length, Length] | None, "A rectangle's width and depth."] = None
    angle: Annotated[
        Annotated[float, Meta(ge=-360, le=360)] | None,
        "Degrees by which that is turned, clockwise.",
    ] = None
    radius: Annotated[Length | None, "A circle's radius."] = None
    depth: Annotated[Length | None, "How far it reaches from the edge that `area` names."] = None
    clear_of_centre: Annotated[Length | None, "It leaves out all this near the table's centre."] = (
        None
    )
    group: Annotated[Name, "A second name, which several zones can share as one area."] = ""
    deploys: Annotated[
        Literal["either", "red", "blue", "attacker", "defender", "first", "second"] | None,
        "Who deploys in it. With `either` the first player picks; one such zone gets an opposite.",
    ] = None
    edge: Annotated[Edge | None, "That side's own table edge. Default: the nearest."] = None


class PlacedForm(Form, kw_only=True):
    """How the players place markers, in `placed`."""

    number: Annotated[Rolled | None, "How many they place in turn, after a roll-off."] = None
    each_player: Annotated[Rolled | None, "How many each places, which are then its own."] = None
    where: Annotated[Name | None, "The area that they must be in."] = None
    within: Annotated[Inches | None, "How far from `where` still counts as there."] = None
    apart: Annotated[Inches, "The least distance from any other marker."] = 12.0
    from_edge: Annotated[Inches, "The least distance from the table's edges."] = 12.0
    scatter: Annotated[
        Annotated[int, Meta(ge=0, le=6)] | None, "How many D6 each then scatters."
    ] = None
    at_random: Annotated[bool | None, "Whether chance picks the places."] = None

    def __post_init__(self) -> None:
        self.number, self.each_player = read_rolled(self.number), read_rolled(self.each_player)


class MarkersForm(Timed, kw_only=True):
    """A group of objective markers. With `side` they are that side's own."""

    fixed: Annotated[
        # Not `Name`: a constraint in a union with a tuple crashes msgspec 0.23.
        Annotated[list[str | tuple[Coordinate, Coordinate]], Meta(max_length=MAX_PARTS)],
        "Points such as `[36, 24]`, and areas, which get one at each middle.",
    ] = []
    placed: Annotated[PlacedForm | None, "Those that the players place."] = None
    when: Annotated[
        Literal[EarlyMoment, TurnMoment, "triggered"] | None,
        "When they appear. Default: as early as they can. In a turn, the default turn is 1.",
    ] = None
    within: Annotated[Inches | None, "How near a unit holds one. Default: `holding_range`, 3."] = (
        None
    )
    worth: Annotated[
        Annotated[list[Annotated[int, Meta(ge=0, le=100)]], Meta(max_length=MAX_PARTS)],
        "How many markers each counts as: one number, or one for each in order.",
    ] = []
    hidden_until: Annotated[
        Literal["reached", "end-of-game"] | None, "Shuffles `worth`, and hides it until then."
    ] = None
    nearest_centre_worth: Annotated[
        Annotated[int, Meta(ge=0, le=100)] | None, "What the one nearest the centre counts as."
    ] = None
    keep_clear: Annotated[Inches | None, "Nobody deploys this near to one."] = None
    impassable: Annotated[bool | None, "Whether no model may stand on one."] = None
    stays_held: Annotated[
        bool | Literal["until-contested", "until-claimed"] | None,
        "One stays held when its holder moves on, until an enemy comes near (`true`) or holds it.",
    ] = None
    one_per_unit: Annotated[bool | None, "Whether a unit holds only its nearest marker."] = None
    carried_by: Annotated[Words | None, "Which units can pick one up and carry it."] = None
    pick_up_within: Annotated[Inches | None, "How near a unit picks one up. Default: 1."] = None
    armour: Annotated[
        Annotated[int, Meta(ge=8, le=14)] | None,
        "Lets the owner's enemy destroy one, as an immobile vehicle with this armour.",
    ] = None
    hull_points: Annotated[
        Few | None, "The glancing or penetrating hits that destroy it, with no roll for damage."
    ] = None
    across: Annotated[
        Annotated[float, Meta(ge=1, le=8)] | None, "The size of one with armour. Default: 2."
    ] = None

    def __post_init__(self) -> None:
        if isinstance(self.stays_held, bool):
            self.stays_held = "until-contested" if self.stays_held else None


class TargetForm(PartForm, kw_only=True):
    """Units that are named before deployment. The name is then a word for `units`."""

    units: Annotated[Words | None, "Which units may be named."] = None
    number: Annotated[Few, "How many of each side's are named."] = 1
    picked_by: Annotated[Literal["owner", "enemy", "dice"], "Who names them."] = "owner"
    side: Annotated[Side | None, "Whose units are named. Default: both sides'."] = None
    captive_at: Annotated[
        Name | None, "An area where they start, out of play until a friend comes within 1."
    ] = None


class ScoreForm(Conditional, kw_only=True):
    """A way of earning points: `for_each` thing, for the `most` of one, or just `if`."""

    when: Annotated[TurnMoment, "When it is counted."] = "end-of-game"
    for_each: Annotated[Name | None, "The thing that each pays: see Things."] = None
    most: Annotated[Name | None, "The thing that a side needs more of than the enemy."] = None
    points: Annotated[
        Points | Literal["turn"] | dict[str, Points],
        'What it pays: a number, `"turn"`, or by kind of unit, as in `{ hq = 3, other = 1 }`.',
    ] = 1
    units: Annotated[Words | None, "Which units are counted, or can hold."] = None
    where: Annotated[Name | None, "The area that they, or the markers, must be in."] = None
    within: Annotated[Inches | None, "How far from `where` still counts as there."] = None
    wholly: Annotated[bool | None, "Whether every model must be there."] = None
    of: Annotated[Words | None, "Which groups of markers, or which scores. Default: all."] = None
    by: Annotated[Words | None, "Which units must have made the kill."] = None
    contested_by: Annotated[Words | None, "Which enemy units contest. Default: all."] = None
    tie: Annotated[
        Points | Literal["shared"] | None,
        'What each side gets if they are level: a number, or `"shared"` for half, rounded up.',
    ] = None
    in_a_row: Annotated[Turn | None, "It pays only when it has held so many times running."] = None
    once: Annotated[bool | None, "Whether it pays each side only the first time."] = None
    limit: Annotated[Amount | None, "The most that it pays one side in a game."] = None


class VictoryForm(Conditional, kw_only=True):
    """A test of who has won. They are tried in order, and if none finds a winner it is a draw."""

    most: Annotated[Words, "The scores that are added up and compared."] = []
    lead: Annotated[
        Annotated[dict[str, Annotated[int, Meta(ge=1, le=10_000)]], Meta(max_length=8)],
        "The lead that each named result takes. A smaller lead does not win.",
    ] = {}
    ratio: Annotated[
        Annotated[dict[str, Annotated[float, Meta(ge=1, le=100)]], Meta(max_length=8)],
        "The same, as a multiple of the enemy's points. Any points at all beat none.",
    ] = {}
    result: Annotated[Name, "A name for this way of winning."] = ""
    when: Annotated[TurnMoment | None, "When it is tried. Before the end it is sudden death."] = (
        None
    )


class ReserveForm(PartForm, kw_only=True):
    """Units that must start in reserve, or that come from it at another time or place."""

    units: Annotated[Words | None, "Which units."] = None
    side: Annotated[Side | None, "Whose. Default: both sides'."] = None
    must_start: Annotated[bool | None, "Whether they must start in reserve."] = None
    from_turn: Annotated[Turn | None, "The first turn in which they can come. Default: 2."] = None
    roll: Annotated[
        D6 | None, "The roll in that turn, which then falls by 1 a turn. 1 is certain."
    ] = None
    same_roll: Annotated[bool | None, "Whether that roll stays the same in later turns."] = None
    reroll: Annotated[bool | None, "Whether a failed roll is rolled again."] = None
    enters: Annotated[
        Name | None,
        "`deep-strike`, `outflank`, or an area. They walk on where it meets an edge, and appear in "
        "it if it meets none.",
    ] = None


class RecycleForm(PartForm, kw_only=True):
    """Lost units come back whole as their owner's turn starts."""

    units: Annotated[Words | None, "Which units."] = None
    side: Annotated[Side | None, "Whose. Default: both sides'."] = None
    roll: Annotated[D6 | None, "The roll that each needs."] = None
    keeps_trying: Annotated[bool | None, "Whether one that fails rolls again each turn."] = None
    limit: Annotated[Amount | None, "The most that come back for one side."] = None
    write_off: Annotated[bool | None, "Whether living ones may be destroyed, to come back."] = None
    to_reserve: Annotated[
        bool | None, "Whether they go into reserve, and do not walk on at once."
    ] = None


class AbilityForm(PartForm, kw_only=True):
    """What units gain, or cannot do, for as long as they fit."""

    units: Annotated[Words | None, "Which units."] = None
    where: Annotated[Name | None, "The area that they must be in."] = None
    within: Annotated[Inches | None, "How far from `where` still counts as there."] = None
    wholly: Annotated[bool | None, "Whether every model must be there."] = None
    side: Annotated[Side | None, "Whose. Default: both sides'."] = None
    conditions: Annotated[Conditions, "Conditions that must all hold."] = field(
        name="if", default=[]
    )
    from_turn: Annotated[Turn | None, "The first game turn in which it counts."] = None
    until_turn: Annotated[Turn | None, "The last game turn in which it counts."] = None
    gains: Annotated[Words, "Special rules: see Gains."] = []
    cannot: Annotated[Words, "Any of `move`, `run`, `shoot`, `assault` and `embark`."] = []
    cover: Annotated[SaveRoll | None, "A cover save."] = None
    invulnerable: Annotated[SaveRoll | None, "An invulnerable save."] = None
    attacks: Annotated[Bonus | None, "What is added to Attacks."] = None
    strength: Annotated[Bonus | None, "What is added to Strength, in close combat."] = None
    initiative: Annotated[Bonus | None, "What is added to Initiative."] = None
    leadership: Annotated[Bonus | None, "What is added to Leadership."] = None
    to_hit: Annotated[Bonus | None, "What is added to rolls to hit."] = None
    longest_move: Annotated[Inches | None, "The furthest that they go in the Movement phase."] = (
        None
    )


class ScatterForm(Form, kw_only=True):
    """Moves markers, in an event's `scatter`."""

    markers: Annotated[Name | None, "Which group, if there are several."] = None
    dice: Annotated[D6, "How many D6 each scatters."] = 2


class PushForm(Form, kw_only=True):
    """Moves models away from markers, in an event's `push`."""

    markers: Annotated[Name | None, "Which group, if there are several."] = None
    distance: Annotated[Annotated[float, Meta(ge=0.5, le=12)], "How far clear they end."] = 2.0


class HitsForm(Form, kw_only=True):
    """Hits that allow no cover, in an event's `hits`."""

    strength: Annotated[Annotated[int, Meta(ge=1, le=10)], "Their Strength."]
    ap: Annotated[D6 | None, "Their AP, if they have one."] = None
    number: Annotated[Rolled | None, "On each unit. Default: one on each model in the area."] = None

    def __post_init__(self) -> None:
        self.number = read_rolled(self.number)


class SpawnForm(Form, kw_only=True):
    """A new unit for each side that the event happens for, in its `spawn`."""

    model: Annotated[Name, "A built-in model, such as `ork-boy` or `guardsman`."]
    number: Annotated[Rolled, "How many models."] = 1
    name: Annotated[Name, "A word for it in `units`. Default: the event's name."] = ""
    slot: Annotated[
        Literal["hq", "troops", "elites", "fast-attack", "heavy-support"] | None,
        "Its slot. Only Troops hold objectives.",
    ] = None
    at: Annotated[Name | None, "An area to appear in. Default: it deploys, or walks on."] = None

    def __post_init__(self) -> None:
        self.number = read_rolled(self.number) or 0


class EventForm(Conditional, kw_only=True):
    """A moment, a filter, conditions and effects. The effects happen in the order listed here."""

    when: Annotated[
        Literal[TurnMoment, EarlyMoment, UnitMoment, "triggered"], "Its moment: see Moments."
    ]
    units: Annotated[Words | None, "Which units set it off, or else are affected."] = None
    where: Annotated[Name | None, "The area that they must be in."] = None
    within: Annotated[Inches | None, "How far from `where` still counts as there."] = None
    wholly: Annotated[bool | None, "Whether every model must be there."] = None
    whose: Annotated[
        Literal["own", "enemy", "both"] | None,
        "Whose units are affected, as seen by the side that it happens for. Default: own.",
    ] = None
    roll: Annotated[D6 | None, "It happens only on this roll or more."] = None
    each_on: Annotated[D6 | None, "Each unit is affected only on this roll or more."] = None
    leadership_test: Annotated[
        Literal["failed", "passed"] | None,
        "Each unit tests, and is affected only with this result. Vehicles pass.",
    ] = None
    at_random: Annotated[Few | None, "Only so many of the units are affected, by chance."] = None
    once: Annotated[bool | None, "Whether it happens only once for each side."] = None
    scatter: Annotated[ScatterForm | None, "Effect: markers scatter."] = None
    spawn: Annotated[SpawnForm | None, "Effect: a new unit."] = None
    night: Annotated[bool | None, "Effect: night falls, or with `false` day breaks."] = None
    points: Annotated[
        Points | None, "Effect: points for each unit's owner, or else for the side."
    ] = None
    name_as: Annotated[Name | None, "Effect: the units get this name, as a word for `units`."] = (
        None
    )
    hits: Annotated[HitsForm | None, "Effect: the units take hits."] = None
    pin: Annotated[bool | None, "Effect: they are pinned."] = None
    morale_test: Annotated[bool | None, "Effect: they take a morale test."] = None
    destroy: Annotated[bool | None, "Effect: they are destroyed."] = None
    leave: Annotated[bool | None, "Effect: they leave the table, and count as alive."] = None
    push: Annotated[PushForm | None, "Effect: models are pushed clear of markers."] = None
    remove: Annotated[
        Name | None, "Effect: one marker of this group goes, the nearest to the unit."
    ] = None
    then: Annotated[Words, "Effect: these `triggered` events or markers happen."] = []
    one_of: Annotated[Words, "Effect: one of these does, by chance. `nothing` is a blank."] = []
    end_game: Annotated[bool | None, "Effect: the battle ends, and the score is counted."] = None


class LimitForm(PartForm, kw_only=True):
    """What an army may be. A slot's `[least, most]` replaces the usual chart's."""

    side: Annotated[
        Literal["both", "red", "blue", "attacker", "defender"] | None, "Whose army."
    ] = None
    points: Annotated[Annotated[int, Meta(ge=100, le=10_000)] | None, "Its most points."] = None
    hq: Annotated[Choices | None, "Its HQ choices."] = None
    troops: Annotated[Choices | None, "Its Troops choices."] = None
    elites: Annotated[Choices | None, "Its Elites choices."] = None
    fast_attack: Annotated[Choices | None, "Its Fast Attack choices."] = None
    heavy_support: Annotated[Choices | None, "Its Heavy Support choices."] = None
    banned: Annotated[Words, "Traits that it may not have, such as `vehicle` or `psyker`."] = []
