"""Buildings, drums and crates as targets, and what drums and crates do when they are hit."""

from functools import cache
from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Move, Volley, Wound, hazard
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import ATTACKING, PHASE, Mark, Tag
from wargym.core.game import Game
from wargym.core.profiles import NO_AP, Profile, Weapon
from wargym.core.rule import Rule
from wargym.core.settings import WRITTEN, Number, Whole
from wargym.core.terrain import CLEARED, Ground, Piece
from wargym.core.units import NO_MODEL, NOBODY, Unit, piece_target
from wargym.rules.assault.charges import CHARGE, can_charge, charge, offer_charges
from wargym.rules.assault.melee import ready_blow, strike
from wargym.rules.movement.travel import start_move
from wargym.rules.shooting.phase import SHOOT, appraise_shots, can_shoot, offer_shots, shoot
from wargym.rules.shooting.targeting import gap_to_target, is_target
from wargym.rules.shooting.templates import hit_within
from wargym.rules.wounds.attacks import land, wound_hits, wound_needed
from wargym.rules.wounds.estimates import chance, gun_hits, gun_reach, hit_damage, splash
from wargym.scenarios.monster_mash.forces import MONSTER, TROOPS, the_monster

ROOF_HEIGHT: Final = 4.0
BUILDING: Final = Ground(
    "building", height=ROOF_HEIGHT, cover=4, opaque=True, impassable=True, target=True
)
RUIN: Final = Ground("ruin", height=2.0, cover=4, area=True, difficult=True)
RUBBLE: Final = Ground("rubble", height=0.75, cover=4, area=True, difficult=True)
DRUM: Final = Ground("drum", height=1.0, cover=4, impassable=True, target=True)
CRATE: Final = Ground("crate", height=1.0, cover=4, impassable=True, target=True)
DRUM_BLAST: Final = 1.5
CRATE_BLAST: Final = 2.5

FEATURE_RANGE: Final = Number(
    "feature_range",
    6,
    0,
    72,
    "How near the monster must be to a drum or crate for Troops to shoot it.",
)
EXPLODES_ON: Final = Whole("explodes_on", 2, 1, 7, "The roll on which a drum or crate explodes.")
DRUM_STRENGTH: Final = Whole("drum_strength", 8, 0, 10, "The Strength of an exploding drum.")
CRATE_STRENGTH: Final = Whole("crate_strength", 4, 0, 10, "The Strength of an exploding crate.")

SHOOT_BUILDING: Final = Tag("shoot.building", "shoot a building", ATTACKING)
SHOOT_FEATURE: Final = Tag("shoot.explosive", "shoot a drum or crate", ATTACKING)
CHARGE_BUILDING: Final = Tag("charge.building", "charge a building", ATTACKING)
CHARGE_FEATURE: Final = Tag("charge.explosive", "charge a drum or crate", ATTACKING)
CHARGED_SCENERY: Final = Mark("smashing", PHASE)  # a piece's id, plus 1
EXPLOSION: Final = Weapon("explosion", kind="hazard")


def is_building(piece: Piece) -> bool:
    return piece.ground.name == BUILDING.name


@cache
def _blow(strength: int, ap: int) -> Weapon:
    return Weapon("blow", strength=strength, ap=ap)


def blast_radius_of(piece: Piece) -> float:
    return DRUM_BLAST if piece.ground.name == DRUM.name else CRATE_BLAST


def occupants(game: Game, piece: Piece) -> list[Unit]:
    return [unit for unit in game.force(TROOPS) if unit.inside == piece.id]


def on_roof(game: Game, piece: Piece) -> list[Unit]:
    troops = game.force(TROOPS)
    return [u for u in troops if u.lead.z > 0.0 and piece.shape.contains(u.lead.x, u.lead.y)]


def assault(game: Game, rule: Rule, move: Move, target: int) -> bool:
    """Charge a unit or a piece of scenery."""
    reached = charge(game, rule, move, target)
    if reached and target < 0:
        game.mark(move.unit, CHARGED_SCENERY, game.piece(target).id + 1)
    return reached


def appraise_hits(
    game: Game, unit: Unit, piece: Piece, gun: Weapon, hits: float, guess: Appraisal
) -> None:
    """Add what some hits on a piece of scenery are likely to do."""
    once = min(1.0, hits)
    if is_building(piece):
        inside = occupants(game, piece)
        harm = 0.0
        if inside:
            harm = min(float(len(inside)), hits * 3.5 * hit_damage(gun, inside[-1].lead.profile, 3))
        if unit.team == TROOPS:
            guess.risk += harm
            return
        collapses = min(0.5, hits / 3.0)
        guess.damage += harm + collapses * (len(inside) - harm + len(on_roof(game, piece)))
        return
    strength = (DRUM_STRENGTH if piece.ground.name == DRUM.name else CRATE_STRENGTH).of(game)
    for team in range(2):
        for other in game.force(team):
            model = other.lead
            if other.inside < 0 and model.gap_to(piece.shape.x, piece.shape.y) < blast_radius_of(
                piece
            ):
                damage = once * chance(EXPLODES_ON.of(game)) * blast_damage(strength, model.profile)
                if team == unit.team:
                    guess.risk += damage
                else:
                    guess.damage += damage


def blast_damage(strength: int, target: Profile) -> float:
    saved = chance(min(target.save, target.invulnerable))
    return chance(wound_needed(strength, target.toughness)) * (1.0 - saved)


def appraise_shots_at(
    game: Game, unit: Unit, guns: list[Weapon], target: int, guess: Appraisal
) -> None:
    """`appraise_shots` for a unit or a piece of scenery."""
    if target >= 0:
        appraise_shots(game, unit, guns, game.units[target], guess)
        return
    piece = game.piece(target)
    distance = gap_to_target(game, unit, target)
    for gun in guns:
        hits = gun_hits(gun, unit.lead.profile.bs, min(distance, gun_reach(gun)), False)
        if gun.blast_radius > 0.0:
            others, own = splash(
                game, gun, piece.shape.x, piece.shape.y, gun.blast_radius, unit.team, NO_MODEL
            )
            guess.damage += hits * others
            guess.risk += hits * own
            hits = 0.85 if is_building(piece) else hits
        appraise_hits(game, unit, piece, gun, hits, guess)


def may_shoot_at(game: Game, unit: Unit, piece: Piece) -> bool:
    if unit.team == MONSTER:
        return True
    if is_building(piece):
        return piece.id != unit.inside and not piece.shape.contains(unit.lead.x, unit.lead.y)
    monster = the_monster(game)
    return monster.on_table and gap_to_target(
        game, monster, piece_target(piece.id)
    ) <= FEATURE_RANGE.of(game)


@mypyc_attr(allow_interpreted_subclasses=True)
class Targets(Rule):
    id = "mm.targets"
    origin = WRITTEN
    text = "Buildings, drums and crates can be attacked, as monsters and Troops can."
    ruling = "Melee attacks hit scenery automatically, and nobody is locked with it."
    kinds = (SHOOT, CHARGE)
    tags = (SHOOT_BUILDING, SHOOT_FEATURE, CHARGE_BUILDING, CHARGE_FEATURE)
    marks = (CHARGED_SCENERY,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        shooting = decision.kind == "shoot"
        if not (can_shoot(unit) if shooting else can_charge(game, unit)):
            return
        buildings: list[int] = []
        features: list[int] = []
        for piece in game.table.targets:
            if not shooting or may_shoot_at(game, unit, piece):
                (buildings if is_building(piece) else features).append(piece_target(piece.id))
        if shooting:
            offer_shots(game, self, unit, decision, buildings, SHOOT_BUILDING)
            offer_shots(game, self, unit, decision, features, SHOOT_FEATURE)
        else:
            offer_charges(game, self, unit, decision, buildings, CHARGE_BUILDING)
            offer_charges(game, self, unit, decision, features, CHARGE_FEATURE)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        if decision.kind == "shoot":
            shoot(game, unit, option.data, option.target)
        else:
            assault(game, self, start_move(game, unit, "charge"), option.target)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        if decision.kind == "shoot":
            appraise_shots_at(game, unit, option.data, option.target, guess)
            return
        striker = unit.lead.profile
        piece = game.piece(option.target)
        fist: Weapon = _blow(striker.strength, 2 if striker.is_monstrous else NO_AP)
        appraise_hits(game, unit, piece, fist, striker.attacks + 1.0, guess)
        if not is_building(piece) and unit.lead.gap_to(
            piece.shape.x, piece.shape.y
        ) >= blast_radius_of(piece):
            guess.risk += blast_damage(6, striker)  # the charge takes it into the blast

    def charges_done(self, game: Game) -> None:
        for unit in game.force(game.active):
            if unit.has(CHARGED_SCENERY.name):
                game.then(self, "smash", unit, piece_target(unit.marks[CHARGED_SCENERY.name] - 1))

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if unit.on_table and is_target(game, step.value):
            volley = Volley()
            blow = ready_blow(game, unit, unit.lead, [step.value])
            strike(game, unit, unit.lead, step.value, blow.attacks, volley)
            land(game, volley)

    def find_hits(self, game: Game, attack: Attack, volley: Volley) -> bool:
        if not attack.melee or attack.piece.id < 0:
            return False
        attack.hit(attack.shots)
        game.log(self, attack.unit, "hits {name} {a} times", attack.shots, name=attack.piece.name)
        return True

    def scenery_hit(self, game: Game, piece: Piece, wound: Wound) -> None:
        game.note(self)


def burst(strength: int, x: float, y: float) -> Attack:
    """An attack with no AP that comes from a point."""
    attack = hazard(EXPLOSION)
    attack.strength = strength
    attack.x = x
    attack.y = y
    attack.from_above = True
    return attack


def take_hits(game: Game, attack: Attack) -> None:
    volley = Volley()
    wound_hits(game, attack, volley)
    land(game, volley)


@mypyc_attr(allow_interpreted_subclasses=True)
class FeatureShot(Rule):
    id = "mm.feature.shot"
    origin = WRITTEN
    text = (
        "A drum or crate that is hit explodes on 2+. Troops may shoot at one only while the "
        "monster is within 6 of it."
    )
    ruling = "A blast that touches scenery hits it, so explosions can chain."
    settings = (FEATURE_RANGE, EXPLODES_ON)

    def scenery_hit(self, game: Game, piece: Piece, wound: Wound) -> None:
        if is_building(piece):
            return
        if game.dice.d6(game.active) < EXPLODES_ON.of(game):
            game.log(self, NOBODY, "{name} is hit, and holds", name=piece.name)
            return
        game.table = game.table.turning(piece, CLEARED)
        game.note(self, NOBODY, "{name} is hit, and explodes", name=piece.name)
        set_off(game, piece)


def explode(game: Game, rule: Rule, piece: Piece, strength: int) -> None:
    x, y = piece.shape.x, piece.shape.y
    attack = burst(strength, x, y)
    count = hit_within(game, attack, x, y, blast_radius_of(piece), 0.0)
    game.note(rule, NOBODY, "A S{b} blast; models hit: {a}", count, strength)
    take_hits(game, attack)


@mypyc_attr(allow_interpreted_subclasses=True)
class Drum(Rule):
    id = "mm.feature.drum"
    origin = WRITTEN
    text = "An exploding drum is a S8 blast where it stood, with no scatter."
    ruling = "It has no AP, and does not reach a roof."
    settings = (DRUM_STRENGTH,)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        explode(game, self, step.data, DRUM_STRENGTH.of(game))


@mypyc_attr(allow_interpreted_subclasses=True)
class Crate(Rule):
    id = "mm.feature.crate"
    origin = WRITTEN
    text = "An exploding crate is a S4 large blast where it stood, with no scatter."
    ruling = "It has no AP, and does not reach a roof."
    settings = (CRATE_STRENGTH,)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        explode(game, self, step.data, CRATE_STRENGTH.of(game))


def set_off(game: Game, piece: Piece) -> None:
    game.then(game.rule(Drum if piece.kind == DRUM.name else Crate), "explode", NOBODY, 0, piece)
