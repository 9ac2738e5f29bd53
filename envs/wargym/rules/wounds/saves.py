"""Armour, invulnerable and cover saves, and going to ground."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Save, Volley, Wound
from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import Tag
from wargym.core.game import Game
from wargym.core.geometry import clamp, heading, length
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.spatial.sight import hidden_height, look
from wargym.core.terrain import NO_SAVE
from wargym.core.units import Model, Unit
from wargym.rules.shooting.targeting import EYE, muzzle, sight
from wargym.rules.units.types import Bike
from wargym.rules.wounds.attacks import GO_TO_GROUND
from wargym.rules.wounds.casualties import plan_save

DIVE: Final = Tag("go-to-ground", "go to ground")
UNIT_COVER: Final = 4
PARTLY_HIDDEN: Final = 0.1
HALF_HIDDEN: Final = 0.5
FIRERS_SAMPLED: Final = 3


def report(game: Game, rule: Rule, save: Save, kind: str) -> None:
    """Fire a saving rule if its save was the one taken."""
    if save.taken == kind:
        text = "{name} passes a {a}+ save" if save.passed else "{name} fails a {a}+ save"
        game.note(rule, save.unit, text, save.needed, name=save.model.profile.name)


@mypyc_attr(allow_interpreted_subclasses=True)
class ArmourSave(Rule):
    id = "core.save.armour"
    origin = BASE
    text = "A wound is saved on a D6 of the model's Save or more. A model takes only its best save."

    def modify_save(self, game: Game, save: Save) -> None:
        if not save.wound.ignores_armour:
            save.armour = save.model.profile.save

    def after_save(self, game: Game, save: Save) -> None:
        report(game, self, save, "armour")


@mypyc_attr(allow_interpreted_subclasses=True)
class ArmourPiercing(Rule):
    id = "core.save.ap"
    origin = BASE
    after = (ArmourSave,)
    text = "A wound whose AP is no higher than an armour save denies that save."

    def modify_save(self, game: Game, save: Save) -> None:
        if save.wound.ap <= save.armour < NO_SAVE:
            save.armour = NO_SAVE
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class InvulnerableSave(Rule):
    id = "core.save.invulnerable"
    origin = BASE
    text = "An invulnerable save works against any AP, and against power weapons."

    def modify_save(self, game: Game, save: Save) -> None:
        give_invulnerable(save, save.model.profile.invulnerable)

    def after_save(self, game: Game, save: Save) -> None:
        report(game, self, save, "invulnerable")


def give_invulnerable(save: Save, needed: int) -> bool:
    """Improve a save's invulnerable part, and say whether that changed it."""
    if save.wound.ignores_invulnerable or needed >= save.invulnerable:
        return False
    save.invulnerable = needed
    return True


@mypyc_attr(allow_interpreted_subclasses=True)
class CoverSave(Rule):
    id = "core.save.cover"
    origin = BASE
    after = (Bike,)
    text = (
        "Against shooting, a unit has cover if half its models are in area terrain or are partly "
        "hidden from most firers: 4+ behind other units, else the terrain's own save."
    )
    simplified = "Sight is traced from at most three of the firing models."

    def modify_wound(self, game: Game, attack: Attack, volley: Volley) -> None:
        target = attack.target
        if attack.melee or attack.ignores_cover or target.inside >= 0:
            return
        if attack.from_above or target.id not in volley.cover:
            volley.cover[target.id] = cover_of(game, attack)
        attack.cover = min(attack.cover, volley.cover[target.id])

    def modify_save(self, game: Game, save: Save) -> None:
        if not save.wound.ignores_cover:
            save.cover = save.wound.cover

    def after_save(self, game: Game, save: Save) -> None:
        report(game, self, save, "cover")


def cover_of(game: Game, attack: Attack) -> int:
    """The best cover save that at least half of the target's models have."""
    saves = [_model_cover(game, attack, model) for model in attack.target.models]
    saves.sort()
    return saves[(len(saves) - 1) // 2] if saves else NO_SAVE


def _model_cover(game: Game, attack: Attack, model: Model) -> int:
    table = game.table
    big = model.profile.is_monstrous or model.profile.is_vehicle
    area = NO_SAVE if big else table.area_cover(model.x, model.y)
    if area <= UNIT_COVER:
        return area
    enough = HALF_HIDDEN if big else PARTLY_HIDDEN
    if attack.from_above:
        height = model.profile.height
        _, share, save = look(
            table, attack.x, attack.y, 0.0, 0.5, model.x, model.y, model.z, model.radius, height
        )
        return min(area, save) if share >= enough else area
    firers = attack.unit.models or [attack.by]
    count = min(len(firers), FIRERS_SAMPLED)
    saves: list[int] = []
    for index in range(count):
        firer = firers[index * len(firers) // count]
        _, share, save = sight(game, attack.unit, firer, model)
        if share < enough:
            save = NO_SAVE
        if save > UNIT_COVER and _screened(game, attack, firer, model) >= enough:
            save = UNIT_COVER
        saves.append(save)
    saves.sort()
    return min(area, saves[count // 2])


def _screened(game: Game, attack: Attack, firer: Model, model: Model) -> float:
    """The share of a model that other units' models hide from a firer."""
    x, y, _radius = muzzle(game, attack.unit, firer, model.x, model.y)
    span = length(model.x - x, model.y - y)
    ux, uy = heading(model.x - x, model.y - y)
    eye = firer.z + firer.profile.height * EYE
    best = 0.0
    for team in range(2):
        for unit in game.force(team):
            if unit is attack.unit or unit is attack.target or unit.inside >= 0:
                continue
            if unit.id == attack.unit.carrier or unit.has("helpless"):
                continue
            # The gaps inside a squad screen as its models do.
            padding = 1.0 if len(unit.models) > 1 else 0.0
            for other in unit.models:
                along = (other.x - x) * ux + (other.y - y) * uy
                across = abs((other.x - x) * uy - (other.y - y) * ux)
                if across >= other.radius + padding or along <= 0.0 or along >= span:
                    continue
                share = along / span
                if eye + (model.z + model.profile.height - eye) * share < other.z:
                    continue  # the line passes under a model on a higher floor
                top = hidden_height(eye, other.z + other.profile.height, share, share)
                tall = clamp((top - model.z) / model.profile.height, 0.0, 1.0)
                wide = min(1.0, (other.radius + padding) / (model.radius * share))
                best = max(best, tall * wide)
    return best


def go_to_ground(game: Game, unit: Unit) -> None:
    unit.grounded = 2 if unit.team == game.active else 1


def can_go_to_ground(unit: Unit) -> bool:
    return unit.is_free and not (unit.is_monstrous or unit.is_vehicle)


def _grounded_cover(cover: int) -> int:
    return max(2, cover - 1)


@mypyc_attr(allow_interpreted_subclasses=True)
class GoToGround(Rule):
    id = "core.save.go-to-ground"
    origin = BASE
    after = (CoverSave,)
    text = (
        "Before saving against shots a unit may go to ground: its cover improves by 1, or is 6+ "
        "in the open. It can do nothing but fight back until its next turn ends."
    )
    simplified = "It is offered only when it would improve a save."
    kinds = (GO_TO_GROUND,)
    tags = (DIVE,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if can_go_to_ground(unit) and _wounds_spared(game, unit, decision.data) > 0.0:
            decision.add(self, DIVE)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        go_to_ground(game, unit)
        game.note(self)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        guess.risk = -_wounds_spared(game, unit, decision.data)

    def modify_save(self, game: Game, save: Save) -> None:
        if save.unit.grounded > 0 and not save.wound.ignores_cover:
            save.cover = _grounded_cover(save.cover)


def _wounds_spared(game: Game, unit: Unit, wounds: list[Wound]) -> float:
    """How many wounds going to ground would save, on average, on the unit's last model."""
    model = unit.models[-1]
    sixths = 0
    for wound in wounds:
        if not wound.ignores_cover:
            sixths += plan_save(game, unit, model, wound).needed
            unit.grounded += 1
            sixths -= plan_save(game, unit, model, wound).needed
            unit.grounded -= 1
    return sixths / 6.0
