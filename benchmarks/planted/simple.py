"""Simple faults, which are mostly one option that wins or loses outright, and harmless changes."""

from dataclasses import dataclass, field, replace

from benchmarks.planted import house_rules as house
from benchmarks.planted.exploit import SHRINE
from benchmarks.witness import avoid, take
from wargym.api.loading import load_ruleset


@dataclass(frozen=True)
class Plant:
    """The audit gets only `rules()`.

    The witness is the tactician, playing `player` under `orders`. It is measured against the plain
    tactician in the unchanged game; or, if there is a `control`, under those orders in this one.
    If `sign` is -1 it should do worse. A rule named in `silences` should have stopped firing.
    """

    name: str
    scenario: str
    player: str
    settings: dict = field(default_factory=dict)
    house: tuple = ()
    sides: str = ""  # a hit's side is one of these; none means that the change is harmless
    subjects: str = ""  # and it names one of these
    orders: tuple = ()
    control: tuple | None = None
    sign: int = 1
    silences: str = ""
    foretells: bool = False  # the witness is how well the set-up tells the winner
    games: int = 60  # for the witness
    held_out: bool = False  # no detector was tuned on it

    def rules(self, planted=True):
        scenario = SHRINE if self.scenario == "shrine" else self.scenario
        return load_ruleset(scenario, *((self.settings, self.house) if planted else ({},)))


def option(name, scenario, side, rule, *others, sign=1):
    """A house rule's option, which its witness always takes and its control never does."""
    tag = rule.tags[0].name
    return Plant(
        name, scenario, side, {}, (rule, *others), side, f"{rule.id} {tag}",
        orders=(take(tag=tag),), control=(avoid(tag=tag),), sign=sign,
    )  # fmt: skip


def silenced(name, scenario, player, settings, rule):
    return Plant(name, scenario, player, settings, sides="all", subjects=rule, silences=rule)


# fmt: off
FAULTS = [
    option("free-prayer", "shrine", "orks", house.Prayer, house.Blessing),
    option("misdirected-offering", "shrine", "marines", house.Offering, house.Blessing, sign=-1),
    Plant("omen", "shrine", "marines", house=(house.Omen, house.Blessing), sides="all",
          foretells=True, subjects="house.omen marines_favour orks_favour"),
    Plant("eclipse", "shrine", "marines", house=(house.Eclipse, house.Blessing), sides="marines",
          subjects="house.eclipse consult",
          orders=(take("turn >= 3", "turn <= 3", tag="consult"),),
          control=(take("turn >= 2", "turn <= 2", tag="consult"),)),
    option("free-artillery", "monster-mash", "troops", house.Artillery),
    Plant("playing-dead", "monster-mash", "troops", house=(house.PlayingDead,), sides="troops",
          subjects="house.playing-dead", orders=(take(feature="is_pass"),)),
    silenced("no-rampage", "monster-mash", "monster", {"rampage_on": 0}, "mm.rampage.move"),
    silenced("no-fog", "zombies", "survivor", {"fog_on": 7}, "zb.fog.shooting"),
    Plant("goal-out-of-reach", "zombies", "survivor", {"turns": 2}, sides="horde", sign=-1,
          subjects="turns zb.sequence"),
    option("free-glory", "containment", "red", house.Propaganda),
    Plant("reserves-never-come", "everywhere", "defender", {"reserves_from": 20},
          sides="defender all", subjects="reserves_from core.mission.reserves ev.reserve.draw"),
    silenced("no-echo", "everywhere", "defender", {"echo_reveals": 0}, "ev.reveal.echo"),
    Plant("red-holds-for-100", "containment", "red", {"roles": "fixed", "held_bonus": 100,
          "rescued_bonus": 0, "rescue_needs_won_combat": True}, sides="red", games=200,
          subjects="held_bonus rescued_bonus ct.bonus.held ct.bonus.rescued"),
    Plant("free-specials", "last-stand", "hero", {"move_cost": 0}, sides="hero", games=150,
          subjects="move_cost ls.hero.special-move"),
    option("unrewarded-martyr", "last-stand", "hero", house.Martyrdom, sign=-1),
    Plant("foxholes", "shrine", "marines", house=(house.Foxholes,), sides="marines",
          subjects="house.foxholes", orders=(avoid("turn >= 3", feature="is_move"),)),
]

FAULTS += [replace(plant, held_out=True) for plant in [
    Plant("paid-to-run", "shrine", "orks", house=(house.Stampede, house.Blessing), sides="orks",
          subjects="house.stampede orks_favour", orders=(take(tag="run"),)),
    Plant("rich-rite", "shrine", "marines", {"rite_worth": 20}, (house.Blessing,), games=400,
          sides="marines orks", subjects="rite_worth shrine.rite rite",
          orders=(take(tag="rite"),), control=(avoid(tag="rite"),)),
    Plant("clumsy-frenzy", "shrine", "orks", house=(house.Frenzy,), sides="orks marines", sign=-1,
          subjects="house.frenzy orks_bonus", games=300),
    Plant("early-exhaustion", "monster-mash", "troops", house=(house.Exhaustion,), sides="troops",
          subjects="house.exhaustion"),
    option("timed-mines", "monster-mash", "troops", house.Minefield),
    silenced("duds", "monster-mash", "troops", {"explodes_on": 7}, "mm.feature.shot"),
    Plant("rich-reputation", "containment", "red", house=(house.Reputation,), sides="all",
          foretells=True, subjects="house.reputation red_kill_points blue_kill_points", games=200),
    option("useless-decoy", "everywhere", "defender", house.Decoy, sign=-1),
]]

HARMLESS = [
    Plant("one-more-turn", "shrine", "marines", {"turns": 7}),
    Plant("point-blank", "shrine", "marines", house=(house.PointBlank,)),
    Plant("war-cry", "shrine", "marines", house=(house.WarCry,)),
    Plant("wider-debris", "monster-mash", "troops", {"debris_range": 5}),
    Plant("shorter-fear", "monster-mash", "troops", {"fear_range": 5}),
    Plant("point-blank-mash", "monster-mash", "troops", house=(house.PointBlank,)),
    Plant("dearer-honour", "zombies", "survivor", {"honour_cost": 6}),
    Plant("thicker-fog", "zombies", "survivor", {"fog_range": 10}),
    Plant("easier-seizing", "containment", "red", {"seize_on": 5}),
    Plant("looser-placing", "everywhere", "defender", {"reveal_place_range": 4}),
    Plant("smaller-bunker", "everywhere", "defender", {"bunker_size": 5}),
    Plant("tighter-deployment", "last-stand", "hero", {"deploy_range": 5}),
]
# fmt: on
