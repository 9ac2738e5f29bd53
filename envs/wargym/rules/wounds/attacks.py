"""From an attack to its wounds: the part that shooting, melee and explosions share."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import IMPOSSIBLE, Attack, Volley, Wound
from wargym.core.declarations import Kind
from wargym.core.events import BLOW, SHOT, Recorder
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import Model, Unit
from wargym.rules.wounds.casualties import deal

GO_TO_GROUND: Final = Kind("go-to-ground", "under fire", "stand")


def wound_needed(strength: int, toughness: int) -> int:
    lead = strength - toughness
    if lead < -3 or strength <= 0:
        return IMPOSSIBLE
    return max(2, min(6, 4 - lead))


def melee_hit_needed(skill: int, against: int) -> int:
    return 3 if skill > against else 5 if against > 2 * skill else 4


def commonest(values: list[int]) -> int:
    """The most frequent value; the higher on a tie."""
    best = most = 0
    last = -1
    for value in values:
        if value != last:
            last = value
            count = 0
            for other in values:
                count += other == value
            if count > most or (count == most and value > best):
                best, most = value, count
    return best


def toughness_of(unit: Unit) -> int:
    if len(unit.models) == 1:
        return unit.models[0].profile.toughness
    return commonest([model.profile.toughness for model in unit.models])


def resolve(game: Game, attack: Attack, volley: Volley) -> None:
    """Roll an attack's hits and wounds into a volley. `land` then deals them."""
    hooks = game.hooks
    for rule in hooks.modify_attack:
        if attack.shots > 0:
            rule.modify_attack(game, attack, volley)
    if attack.shots <= 0:
        return
    attack.strength = min(attack.strength, 10)
    for rule in hooks.find_hits:
        if rule.find_hits(game, attack, volley):
            break
    for rule in hooks.after_hits:
        rule.after_hits(game, attack, volley)
    wound_hits(game, attack, volley)


def roll_hits(game: Game, rule: Rule, attack: Attack, needed: int, second_chance: int = 0) -> None:
    """One die for each shot. A natural 1 always misses, and a natural 6 always hits.

    A miss that earns no other re-roll is rolled again needing `second_chance`, if that is set.
    """
    dice = game.dice
    team = attack.unit.team
    needed = max(2, min(6, needed - attack.hit_bonus))
    hits = attack.shots if attack.auto_hit else 0
    for _miss in range(attack.shots - hits):
        roll = dice.d6(team)
        hit = roll >= needed
        if not hit and (roll <= attack.reroll_hits_to or second_chance > 0):
            again = needed if roll <= attack.reroll_hits_to else second_chance
            dice.discard()
            roll = dice.d6(team)
            hit = roll >= again
        hits += hit
        attack.ones += roll == 1
        attack.sixes += roll == 6
    attack.misses = attack.shots - hits
    attack.hit(hits)
    if game.listener is not None and not attack.auto_hit:
        game.listener.hits_rolled(attack, hits, needed, second_chance)
    game.note(rule)
    if game.recorder is not None:
        _trace(game.recorder, attack)
        at = attack.piece.name if attack.piece.id >= 0 else attack.target.name
        how = "{name}: {b} of {c} hit" + (" with no roll" if attack.auto_hit else ", needing {a}+")
        game.log(
            rule, attack.unit, how, needed, hits, attack.shots, f"{attack.weapon.name} at {at}"
        )


def _trace(recorder: Recorder, attack: Attack) -> None:
    by = attack.by
    mark = attack.aimed_at if attack.aimed_at.id >= 0 else attack.target.nearest_to(by.x, by.y)
    x, y = attack.piece.shape.rim(by.x, by.y, 0.0) if attack.piece.id >= 0 else (mark.x, mark.y)
    if by.id >= 0 and (attack.piece.id >= 0 or mark.id >= 0):
        recorder.trace(BLOW if attack.melee else SHOT, by.x, by.y, x, y)


def wound_hits(game: Game, attack: Attack, volley: Volley) -> None:
    """Roll to wound for the hits that an attack has, and note its hits on scenery."""
    cover = attack.cover
    for target, count in attack.hits:
        attack.target = target
        attack.cover = cover
        if target.is_vehicle:
            for rule in game.hooks.armour_struck:
                rule.armour_struck(game, attack, volley, count)
            continue
        attack.toughness = toughness_of(target)
        for rule in game.hooks.modify_wound:
            rule.modify_wound(game, attack, volley)
        _roll_wounds(game, attack, volley, count)
    for piece in attack.hit_pieces:
        volley.scenery.append((piece.id, attack.wound()))


def wound_roll(attack: Attack) -> int:
    """What its dice need to wound, once the hooks have had their say."""
    needed = attack.wound_on
    if needed == IMPOSSIBLE:
        return 6 if attack.rending else IMPOSSIBLE
    return max(2, min(6, needed - attack.wound_bonus)) if needed > 1 else needed


def _roll_wounds(game: Game, attack: Attack, volley: Volley, count: int) -> None:
    needed, usual = wound_roll(attack), attack.wound()
    wounds = 0
    for _hit in range(count):
        wound = _roll_wound(game, attack, needed, usual)
        if wound is not None:
            volley.add(attack.target, wound)
            wounds += 1
    _report_wounds(game, attack, count, wounds, attack.target.name)


def wound_each(game: Game, attack: Attack, victims: list[tuple[Unit, Model]]) -> list[Wound | None]:
    """Roll to wound each of some like models, where hits fall on models and not on a unit."""
    attack.target, first = victims[0]
    attack.toughness = first.profile.toughness
    for rule in game.hooks.modify_wound:
        rule.modify_wound(game, attack, Volley())
    needed, usual = wound_roll(attack), attack.wound()
    wounds = [_roll_wound(game, attack, needed, usual) for _ in victims]
    name = attack.target.name if victims[-1][0] is attack.target else "several units"
    _report_wounds(game, attack, len(wounds), len(wounds) - wounds.count(None), name)
    return wounds


def _roll_wound(game: Game, attack: Attack, needed: int, wound: Wound) -> Wound | None:
    if needed == IMPOSSIBLE:
        return None
    roll = game.dice.d6(attack.unit.team) if needed > 1 else 1
    if roll < needed and attack.reroll_wounds:
        game.dice.discard()
        roll = game.dice.d6(attack.unit.team)
    if roll == 6 and attack.rending:
        wound = wound.copy()
        wound.ap = min(2, wound.ap)
        game.note_rule(Rending)
    return wound if roll >= needed else None


def _report_wounds(game: Game, attack: Attack, count: int, wounds: int, name: str) -> None:
    if game.listener is not None:
        game.listener.wounds_rolled(attack, count, wounds, wound_roll(attack))
    if game.recorder is not None:
        needed = wound_roll(attack)
        how = "cannot be wounded" if needed == IMPOSSIBLE else "{b} of {c} wound, needing {a}+"
        text = f"S{attack.strength} against {{name}} (T{attack.toughness}): {how}"
        game.log(game.rule(ToWound), attack.unit, text, needed, wounds, count, name)


def land(game: Game, volley: Volley) -> None:
    """Queue the rest: each unit's chance to go to ground, then saves, then hits on scenery."""
    for id, wounds in volley.wounds.items():
        if not wounds[0].melee:
            game.ask(GO_TO_GROUND, game.units[id], 0, wounds)
    if volley.wounds or volley.scenery:
        deal(game, volley)


@mypyc_attr(allow_interpreted_subclasses=True)
class ToWound(Rule):
    id = "core.shoot.to-wound"
    origin = BASE
    text = (
        "A hit wounds on 4+ at equal Strength and Toughness, one better or worse for each point "
        "between them, from 2+ to 6+. Four below cannot wound. A unit uses its commonest Toughness."
    )

    def modify_wound(self, game: Game, attack: Attack, volley: Volley) -> None:
        attack.wound_on = wound_needed(attack.strength, attack.toughness)
        game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Rending(Rule):
    id = "core.shoot.rending"
    origin = BASE
    text = "A 6 to wound always wounds, at AP2. A 6 to penetrate adds a D3."

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.weapon.has("rending"):
            attack.rending = True
