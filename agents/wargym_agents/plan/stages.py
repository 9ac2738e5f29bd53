"""A plan as data: groups of units, and the stages that each goes through."""

from typing import Annotated, Final

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from wargym.core.terrain import MAX_TABLE
from wargym.data.forms import Name

MAX_GROUPS: Final = 32
MAX_STAGES: Final = 12
MAX_WORDS: Final = 16
NEAR: Final = 3.0
CLEAR: Final = 18.0

Inches = Annotated[float, Meta(ge=0, le=MAX_TABLE)]
Count = Annotated[int, Meta(ge=0, le=100_000)]
Words = Annotated[list[Name], Meta(max_length=MAX_WORDS)]
# A place's name, or inches east and south. msgspec cannot limit the length of a text in this union.
Where = str | tuple[Inches, Inches]


class Until(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A stage ends for a unit as soon as any of these holds. With none it never ends."""

    turn: Count = 0  # this game turn has begun
    turns: Count = 0  # the stage has lasted this many
    times: Count = 0  # the unit has done what `take` names this often
    arrived: bool = False
    mark: Name = ""
    counter: Name = ""
    at_least: Count = 1  # the value of that mark or counter
    enemy_within: Inches = 0.0


NEVER: Final = Until()


class Stage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a unit does for a while. The instructions narrow its options in this order."""

    take: Words = []  # tags, the most wanted first
    avoid: Words = []
    alone: bool = False  # on foot, and with no character joined
    hold_fire: bool = False
    stand_still: bool = False
    go_to: Where = ""
    within: Inches = NEAR
    run: bool = False
    apart: bool = False  # each unit makes for a different one of the places so named
    away_from: Where = ""
    beyond: Inches = CLEAR
    target: Words = []  # which enemies to attack first
    most: Name = ""  # a feature of options
    least: Name = ""
    until: Until = NEVER

    def __post_init__(self) -> None:
        until = self.until
        if not self.go_to and (self.run or self.apart or self.within != NEAR or until.arrived):
            raise ValueError("within, run, apart and arrived need a go_to")
        if not self.away_from and self.beyond != CLEAR:
            raise ValueError("beyond needs an away_from")
        if self.go_to and self.stand_still:
            raise ValueError("a unit cannot both stand_still and go_to a place")
        if until.times and not self.take:
            raise ValueError("times counts what the stage takes, and so needs a take")
        if until.at_least != 1 and not (until.mark or until.counter):
            raise ValueError("at_least needs a mark or a counter")

    @property
    def is_idle(self) -> bool:
        """Whether it only waits, while the unit plays as usual."""
        return self.ending(NEVER) == Stage()

    def ending(self, until: Until) -> "Stage":
        return replace(self, until=until)


class Group(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Some units. Each goes through the stages at its own pace, and then plays as usual."""

    stages: Annotated[list[Stage], Meta(min_length=1, max_length=MAX_STAGES)] = field(name="stage")
    units: Words = []  # none means all
    count: Count = 0  # only the first so many that no earlier group has counted
    repeat: bool = False

    def __post_init__(self) -> None:
        for number, stage in enumerate(self.stages, 1):
            if stage.until == NEVER and (self.repeat or number < len(self.stages)):
                raise ValueError(f"stage {number} needs an until, or the next can never begin")


Plan = list[Group]  # where two groups want different things of a unit, the earlier has its way
StoredPlan = Annotated[Plan, Meta(max_length=MAX_GROUPS)]
