"""Which wave comes, when, and what it is made of."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Wound
from wargym.core.declarations import Counter, Mark
from wargym.core.dice import NEUTRAL
from wargym.core.game import Game
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Custom, Whole
from wargym.core.units import CARRIED, IN_RESERVE, NO_SEAT, NOBODY, Model, Unit
from wargym.rules.codex.guard import DESPERADOES, make_desperadoes
from wargym.rules.units.characters import join
from wargym.scenarios.last_stand.catalogue import Wave
from wargym.scenarios.last_stand.heroes.sheets import catalogue_of
from wargym.scenarios.last_stand.setting_up import read_names
from wargym.scenarios.last_stand.sides import HORDE, PLAYERS

WAVE_TIMER: Final = Whole(
    "wave_timer",
    None,
    1,
    1000,
    "The most turns before the next wave comes.",
    HOUSE,
    True,
)
WAVE_GROWTH: Final = Whole(
    "wave_growth", None, 1, 1000, "X rises by one after every so many waves.", HOUSE, True
)
EXTRA_X: Final = Whole("extra_x", 0, -3, 20, "Added to X, which is never less than 1.", HOUSE)
OPENING_WAVES: Final = Custom(
    "opening_waves",
    [],
    read_names,
    "none, or waves' names with commas between",
    "Waves that come first, in this order, with no roll.",
)
WAVE: Final = Counter("wave", "waves so far", 6.0)
WAVE_TURNS: Final = Counter("wave_turns", "turns since the last wave came", 6.0)
BOSS_NEXT: Final = Counter("boss_next", "a boss is next", 1.0)
ENEMY_UNITS: Final = Counter("enemy_units", "enemy units left", 6.0)
ENEMY_MODELS: Final = Counter("enemy_models", "enemy models left", 50.0)
OF_WAVE: Final = Mark("of-wave")  # 1 for the game's first wave, and so on
WAVE_ID: Final = Mark("wave-id")  # 1 + its place in the catalogue
DROPS_IN: Final = Mark("drops-in")


def horde_left(game: Game) -> list[Unit]:
    """Every enemy unit that is on the table or waiting to enter, and their characters."""
    return [unit for unit in game.units if unit.team == HORDE and not unit.gone]


def x_now(game: Game) -> int:
    growth = (game.count(WAVE) - 1) // WAVE_GROWTH.of(game) if WAVE_GROWTH.is_set(game) else 0
    if growth > 0:
        game.note_rule(WaveGrowth)
    return max(1, PLAYERS.of(game) + EXTRA_X.of(game) + growth)


def _recruit(game: Game, wave: Wave, name: str, profiles: list[Profile]) -> Unit:
    is_free = game.rules.seats[-1].team == HORDE
    unit = game.add_unit(name, HORDE, PLAYERS.of(game) if is_free else NO_SEAT, profiles)
    game.mark(unit, OF_WAVE, game.count(WAVE))
    game.mark(unit, WAVE_ID, wave.id + 1)
    return unit


def muster_wave(game: Game, wave: Wave) -> None:
    """Add a wave's units, in reserve."""
    game.add_count(WAVE)
    game.set_count(WAVE_TURNS, 0)
    game.set_count(BOSS_NEXT, int(wave.boss_next))
    game.note(game.rule(wave.rule), NOBODY, "Wave {a}: {name}", game.count(WAVE), name=wave.name)
    x = x_now(game)
    for squad in wave.squads:
        count = squad.per_hero * x + squad.extra
        for index in range(count):
            name = f"{squad.name} {index + 1}" if count > 1 else squad.name
            unit = _recruit(game, wave, name, squad.models)
            game.mark(unit, DROPS_IN, int(index < squad.deep_strikers))
            if unit.has("last-chance"):
                game.note_rule(LastChance)
                for bonus in DESPERADOES:
                    make_desperadoes(game, unit, bonus)
            for profile in squad.characters:
                join(game, _recruit(game, wave, profile.name, [profile]), unit)
    _count_horde(game)


def _count_horde(game: Game) -> None:
    units = [unit for unit in horde_left(game) if unit.status != CARRIED]
    game.set_count(ENEMY_UNITS, len(units))
    game.set_count(ENEMY_MODELS, sum([len(unit.models) for unit in units]))


def roll_wave(game: Game) -> Wave:
    """The next wave. The charts have the set-up's dice, so play never changes what they give."""
    catalogue = catalogue_of(game)
    if game.count(WAVE) < len(catalogue.opening_waves):
        return catalogue.waves[catalogue.opening_waves[game.count(WAVE)]]
    is_boss = game.count(BOSS_NEXT) > 0
    roll = game.dice.total(NEUTRAL, 1 if is_boss else 2)
    if is_boss:
        game.note(game.rule(BossChart), NOBODY, "The boss chart gives {a}", roll)
    else:
        game.log(game.rule(NextWave), NOBODY, "The wave chart gives {a}", roll)
    waves = [wave for wave in catalogue.waves if wave.is_boss == is_boss and roll in wave.rolls]
    return waves[game.dice.roll(NEUTRAL, len(waves)) - 1] if len(waves) > 1 else waves[0]


@mypyc_attr(allow_interpreted_subclasses=True)
class NextWave(Rule):
    id = "ls.wave.next"
    origin = WRITTEN
    text = (
        "If no enemy is left as the enemies' turn starts, 2D6 on the chart gives the next wave. "
        "It acts in the turn that it enters."
    )
    ruling = "X is the number of heroes at the start of the game."
    settings = (EXTRA_X, OPENING_WAVES)
    counters = (WAVE, WAVE_TURNS, BOSS_NEXT, ENEMY_UNITS, ENEMY_MODELS)
    marks = (OF_WAVE, WAVE_ID, DROPS_IN)

    def turn_started(self, game: Game) -> None:
        if game.active != HORDE:
            return
        game.add_count(WAVE_TURNS)
        if not horde_left(game) or _is_overdue(game):
            game.note(self)
            muster_wave(game, roll_wave(game))

    def slain(self, game: Game, unit: Unit, model: Model, wound: Wound) -> None:
        if unit.team == HORDE:
            game.add_count(ENEMY_MODELS, -1)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if unit.team == HORDE:
            _count_horde(game)


def _is_overdue(game: Game) -> bool:
    if not WAVE_TIMER.is_set(game) or game.count(WAVE_TURNS) < WAVE_TIMER.of(game):
        return False
    if any(unit.status == IN_RESERVE for unit in horde_left(game)):
        return False
    game.note(game.rule(WaveTimer), NOBODY, "The next wave will wait no longer")
    return True


@mypyc_attr(allow_interpreted_subclasses=True)
class WaveTimer(Rule):
    id = "ls.lever.wave-timer"
    origin = HOUSE
    text = (
        "With wave_timer, the next wave comes after that many turns even if enemies are left, "
        "unless some are still waiting for room."
    )
    settings = (WAVE_TIMER,)


@mypyc_attr(allow_interpreted_subclasses=True)
class WaveGrowth(Rule):
    id = "ls.lever.wave-growth"
    origin = HOUSE
    text = "With wave_growth, X rises by one after every so many waves."
    settings = (WAVE_GROWTH,)


@mypyc_attr(allow_interpreted_subclasses=True)
class RulesReplaced(Rule):
    id = "ls.wave.rules-replaced"
    origin = WRITTEN
    standing = True
    text = "A wave's special rules replace those of its codex."
    ruling = "Wargear keeps its effects."


@mypyc_attr(allow_interpreted_subclasses=True)
class BossChart(Rule):
    id = "ls.boss.chart"
    origin = WRITTEN
    text = "A boss comes only when the wave before says so. A D6 picks which."
    ruling = "The text's 1-3 and 2-6 overlap, so Kickface is 1-3 and Bruccelic 4-6."


@mypyc_attr(allow_interpreted_subclasses=True)
class LastChance(Rule):
    id = "ls.boss.bruccelic-last-chance"
    origin = WRITTEN
    needs = ("last-chance",)
    grants = ("assault", "counter-attack", "fleet", "furious-charge")
    text = "Bruccelic's Penal Legion have all three Desperadoes bonuses."
