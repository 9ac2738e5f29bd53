"""The keys of a mission file. The reference page and the settings take their words from here."""

from typing import Annotated, Any, Final, Literal

from msgspec import Meta

from wargym.data.forms import Name
from wargym.scenarios.mission.content.form_values import MAX_PARTS, Form, Text, Turn, Who, Words
from wargym.scenarios.mission.content.part_forms import (
    AbilityForm,
    EventForm,
    LimitForm,
    MarkersForm,
    PartForm,
    RecycleForm,
    ReserveForm,
    ScoreForm,
    TargetForm,
    VictoryForm,
    ZoneForm,
)

MISSION_VERSION: Final = 1


class AllowForm(Form, kw_only=True):
    """Who may do what: `true` (the default), `false`, or one side."""

    seize: Annotated[bool | Who | None, "Who may seize the initiative."] = None
    reserves: Annotated[bool | Who | None, "Who may choose to hold units in reserve."] = None
    outflank: Annotated[bool | Who | None, "Who may outflank."] = None
    deep_strike: Annotated[bool | Who | None, "Who may deep strike."] = None
    infiltrate: Annotated[bool | Who | None, "Who may infiltrate."] = None
    scout: Annotated[bool | Who | None, "Who may make scout moves."] = None

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if isinstance(value := getattr(self, name), bool):
                setattr(self, name, "both" if value else "nobody")


class MissionForm(Form, kw_only=True):
    """The top of the file, before any line in square brackets."""

    version: Annotated[int, "The format's version. Leave it out."] = MISSION_VERSION
    name: Annotated[Name, "The mission's title."] = ""
    summary: Annotated[Text, "What it is about."] = ""
    source: Annotated[Text, "Where it was published."] = ""
    ruling: Annotated[Text, "What you decided where the mission's text is silent."] = ""
    extends: Annotated[Text, "A built-in mission or a file to start from."] = ""
    without: Annotated[Words, "The names of parts of that one to leave out."] = []
    red_army: Annotated[
        Any, "An army, a list of them, or `random`. Default: `space-marines-750`."
    ] = None
    blue_army: Annotated[Any, "The same for blue."] = None
    map: Annotated[Any, "A map's name or file. Default: terrain drawn for each game."] = None
    table: Annotated[
        tuple[Annotated[float, Meta(ge=24, le=120)], Annotated[float, Meta(ge=24, le=120)]] | None,
        "The table's width and depth. Default: `[72, 48]`.",
    ] = None
    terrain: Annotated[Literal["countryside", "city"] | None, "What is drawn, with no map."] = None
    deployment: Annotated[
        Literal["pitched-battle", "spearhead", "dawn-of-war", "short-edges", "diagonal"] | None,
        "How the table is divided, unless zones have `deploys`. Default: `pitched-battle`.",
    ] = None
    attacker: Annotated[
        Literal["roll-off", "red", "blue"] | None,
        "Who is the Attacker. A roll-off's winner chooses.",
    ] = None
    first: Annotated[
        Literal["roll-off", "red", "blue", "attacker", "defender"] | None,
        "Who deploys and goes first. Naming a colour also stops any seizing.",
    ] = None
    turns: Annotated[
        Turn | Literal["random"] | None, "The number of game turns. Default: `random`, 5 to 7."
    ] = None
    night_from: Annotated[Turn | None, "The first turn of night."] = None
    night_until: Annotated[Turn | None, "The last turn of night."] = None
    wipe_out: Annotated[
        Literal["loses", "plays-on", "ends-game"] | None,
        "Whether a wiped-out army loses, the survivor plays on, or the score is counted at once. "
        "Default: `loses`.",
    ] = None
    allow: Annotated[AllowForm | None, "`[allow]`"] = None
    settings: Annotated[
        Annotated[dict[str, Any], Meta(max_length=100)],
        "`[settings]`: new defaults for any other setting that `wargym rules` lists.",
    ] = {}
    limit: Annotated[list[LimitForm], Meta(max_length=MAX_PARTS)] = []
    zone: Annotated[list[ZoneForm], Meta(max_length=MAX_PARTS)] = []
    markers: Annotated[list[MarkersForm], Meta(max_length=MAX_PARTS)] = []
    target: Annotated[list[TargetForm], Meta(max_length=MAX_PARTS)] = []
    reserve: Annotated[list[ReserveForm], Meta(max_length=MAX_PARTS)] = []
    recycle: Annotated[list[RecycleForm], Meta(max_length=MAX_PARTS)] = []
    ability: Annotated[list[AbilityForm], Meta(max_length=MAX_PARTS)] = []
    event: Annotated[list[EventForm], Meta(max_length=MAX_PARTS)] = []
    score: Annotated[list[ScoreForm], Meta(max_length=MAX_PARTS)] = []
    victory: Annotated[list[VictoryForm], Meta(max_length=MAX_PARTS)] = []


PART_FORMS: Final[dict[str, type[PartForm]]] = {
    "limit": LimitForm,
    "zone": ZoneForm,
    "markers": MarkersForm,
    "target": TargetForm,
    "reserve": ReserveForm,
    "recycle": RecycleForm,
    "ability": AbilityForm,
    "event": EventForm,
    "score": ScoreForm,
    "victory": VictoryForm,
}
