"""The Imperial Guard."""

from functools import lru_cache
from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Blow, Move, Test, Volley
from wargym.core.declarations import TURN, Mark
from wargym.core.game import Game
from wargym.core.profiles import Profile, Weapon, shared_traits
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import NO_MODEL, Model, Unit
from wargym.rules.morale.leadership import InsaneHeroism, roll_test
from wargym.rules.wounds.casualties import mishap, remove

GUNSLINGERS: Final = "gunslingers"
PSYCHOPATHS: Final = "psychopaths"
KNIFE_FIGHTERS: Final = "knife-fighters"
DESPERADOES: Final = [GUNSLINGERS, PSYCHOPATHS, KNIFE_FIGHTERS]
PSYCHOPATHY: Final = ("counter-attack", "fleet", "furious-charge")
KNIFE: Final = Weapon("knife", traits=["rending"])
EXECUTION: Final = Weapon("summary execution", kind="hazard")
AURA_RANGE: Final = 6.0
LANCES_LOWERED: Final = Mark("lances-lowered", TURN)
LANCES_BROKEN: Final = Mark("lances-broken")
LANCE: Final = 5  # its Strength and Initiative


@lru_cache(maxsize=256)
def _desperado(profile: Profile, bonus: str) -> Profile:
    if bonus == PSYCHOPATHS:
        return profile.gaining(*PSYCHOPATHY)
    if bonus == KNIFE_FIGHTERS:
        return profile.changed(weapons=[*profile.weapons, KNIFE])
    quick = [
        w.changed(kind="assault", shots=2) if w.name == "lasgun" else w for w in profile.weapons
    ]
    return profile.changed(weapons=quick)


def make_desperadoes(game: Game, unit: Unit, bonus: str) -> None:
    """Give a squad one of the DESPERADOES bonuses. A character who has joined it gets none."""
    for model in unit.models:
        if not model.has("independent"):
            model.profile = _desperado(model.profile, bonus)
    if bonus == PSYCHOPATHS and not unit.anyone_has("independent"):
        unit.traits = shared_traits(unit.traits | frozenset(PSYCHOPATHY))
    game.note(game.rule(Desperadoes), unit, "are {name}", name=bonus.replace("-", " "))


@mypyc_attr(allow_interpreted_subclasses=True)
class Desperadoes(Rule):
    id = "core.codex.desperadoes"
    origin = BASE
    needs = ("desperadoes",)
    grants = ("assault", "counter-attack", "fleet", "furious-charge")
    text = (
        "Each Penal Legion squad rolls a D6 at set-up. On 1-2 its lasguns are Assault 2. On 3-4 "
        "it has Counter-attack, Fleet and Furious Charge. On 5-6 it has an extra melee weapon, "
        "and rends in melee."
    )

    def set_up(self, game: Game) -> None:
        for unit in game.units:
            if unit.has("desperadoes"):
                make_desperadoes(game, unit, DESPERADOES[game.dice.d3(unit.team) - 1])


@mypyc_attr(allow_interpreted_subclasses=True)
class SummaryExecution(Rule):
    id = "core.codex.summary-execution"
    origin = BASE
    needs = ("commissar",)
    before = (InsaneHeroism,)
    text = (
        "When his unit fails a morale test, a commissar slays its other model of highest "
        "Leadership, and the test is rolled again."
    )

    def after_test(self, game: Game, test: Test) -> None:
        unit = test.unit
        rolled = test.first + test.second
        if test.passed or not test.is_morale or rolled <= 2 or not unit.anyone_has("commissar"):
            return
        victim = NO_MODEL
        for model in unit.models:
            higher = victim.id < 0 or model.profile.leadership > victim.profile.leadership
            if higher and not model.has("commissar"):
                victim = model
        if victim.id >= 0:
            remove(game, self, unit, victim, mishap(EXECUTION, True))
            roll_test(game, test)
            game.note(self, unit, "passes the re-roll" if test.passed else "fails the re-roll")


@mypyc_attr(allow_interpreted_subclasses=True)
class AuraOfDiscipline(Rule):
    id = "core.codex.aura-of-discipline"
    origin = BASE
    needs = ("aura-of-discipline",)
    text = "Friends within 6 of a Lord Commissar use his Leadership for morale and pinning."

    def modify_test(self, game: Game, test: Test) -> None:
        if not (test.is_morale or test.reason == "pinning"):
            return
        for friend in game.force(test.unit.team):
            for model in friend.models:
                if model.has("aura-of-discipline") and model.profile.leadership > test.leadership:
                    if test.unit.gap_to_model(model) <= AURA_RANGE:
                        test.leadership = model.profile.leadership
                        game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class HuntingLance(Rule):
    id = "core.gear.hunting-lance"
    origin = BASE
    needs = ("hunting-lance",)
    text = "On their first charge, Rough Riders have power weapons of Strength 5 and Initiative 5."
    marks = (LANCES_LOWERED, LANCES_BROKEN)

    def charged(self, game: Game, unit: Unit, target: Unit, move: Move) -> None:
        if unit.anyone_has("hunting-lance") and not unit.has(LANCES_BROKEN.name):
            game.mark(unit, LANCES_LOWERED)
            game.mark(unit, LANCES_BROKEN)

    def ready_blow(self, game: Game, unit: Unit, model: Model, blow: Blow) -> None:
        if unit.has(LANCES_LOWERED.name) and model.has("hunting-lance"):
            blow.initiative = LANCE

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        lowered = attack.unit.has(LANCES_LOWERED.name) and attack.by.has("hunting-lance")
        if lowered and attack.melee and not attack.weapon.has("grenade"):
            attack.strength = LANCE
            attack.ignores_armour = True
            game.note(self)
