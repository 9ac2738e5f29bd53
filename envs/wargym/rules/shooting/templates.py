"""Templates and blasts: attacks that hit whatever lies under a marker."""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Volley
from wargym.core.events import BLAST, FLAME, SHOT
from wargym.core.game import Game
from wargym.core.geometry import (
    FAR,
    TEMPLATE_LENGTH,
    TEMPLATE_RADIUS,
    Shape,
    clamp,
    heading,
    length,
    template_gap,
    turned,
)
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.spatial.routing import BERTH
from wargym.core.units import Model, Unit
from wargym.rules.movement.space import nearest_first
from wargym.rules.shooting.phase import ToHit
from wargym.rules.shooting.targeting import muzzle, range_to, sees

FIRED_BLIND: Final = "fired blind"  # in a volley's memo: its barrage scatters a further D6
AIMS_TRIED: Final = 8
TORRENT_RANGE: Final = 12.0  # how far from its gun such a template may start
TORRENT_LEAD: Final = 3.0  # it starts this far short of the model aimed at
SWINGS: Final = [(1.0, 0.0), (0.9903, 0.139), (0.9903, -0.139)]  # straight, and 8 degrees off


def _record(attack: Attack, unit: Unit, count: int) -> None:
    if count > 0:
        attack.hits.append((unit, count))


def hit_within(
    game: Game, attack: Attack, x: float, y: float, radius: float, top: float = FAR
) -> int:
    """One hit for each base and each piece of scenery that a disc touches, up to height `top`."""
    if game.recorder is not None:
        game.recorder.trace(BLAST, x, y, x, y, radius)
    total = 0
    for team in range(2):
        for unit in game.force(team):
            if unit.inside < 0:
                count = 0
                for model in unit.models:
                    count += model.z <= top and model.gap_to(x, y) < radius
                _record(attack, unit, count)
                total += count
                if count > 0 and unit.is_vehicle and unit.lead.gap_to(x, y) > 0.0:
                    attack.grazed = [*attack.grazed, unit.id]
    for piece in game.table.targets:
        if piece.shape.distance(x, y) < radius:
            attack.hit_pieces.append(piece)
    return total


def _covered(units: list[Unit], x: float, y: float, radius: float) -> int:
    count = 0
    for unit in units:
        if unit.inside < 0:
            for model in unit.models:
                count += model.gap_to(x, y) < radius
    return count


def _spared(game: Game, unit: Unit) -> list[Unit]:
    """Whom a marker may not be laid on: friends, and enemies locked in close combat."""
    return game.force(unit.team) + [enemy for enemy in game.enemies(unit) if enemy.locked]


def blast_point(game: Game, attack: Attack, any_will_do: bool = False) -> tuple[bool, float, float]:
    """The legal centre for the marker that covers the most enemies, if there is one."""
    unit, by, gun = attack.unit, attack.by, attack.weapon
    friends = _spared(game, unit)
    radius = gun.blast_radius
    if attack.piece.id >= 0:
        shape = attack.piece.shape
        x, y = shape.x, shape.y
        if by.gap_to(x, y) > gun.range:
            x, y = shape.rim(by.x, by.y, 0.0)
        return _covered(friends, x, y, radius) == 0, x, y
    most = 0
    best_x = best_y = 0.0
    for model in nearest_first(attack.target.models, by.x, by.y)[:AIMS_TRIED]:
        if range_to(game, unit, by, model) + model.radius > gun.range:
            break
        if _covered(friends, model.x, model.y, radius) > 0:
            continue
        count = (
            _covered(game.enemies(unit), model.x, model.y, radius)
            if len(attack.target.models) > 1
            else 1
        )
        if count > most and (not attack.seen or sees(game, unit, by, model)):
            most, best_x, best_y = count, model.x, model.y
            if any_will_do:
                break
    return most > 0, best_x, best_y


def scatter(game: Game, team: int, x: float, y: float, less: int) -> tuple[float, float]:
    """Where a marker lands: on the spot for a Hit, or else 2D6 minus `less` along the arrow."""
    if game.dice.scatter_hits(team):
        return x, y
    ux, uy = game.dice.direction(team)
    drift = max(0, game.dice.total(team, 2) - less)
    return x + ux * drift, y + uy * drift


def _land_blast(game: Game, rule: Rule, attack: Attack, x: float, y: float, how: str) -> None:
    if game.recorder is not None:
        game.recorder.trace(SHOT, attack.by.x, attack.by.y, x, y)
    on_table = game.table.edge_distance(x, y) >= 0.0
    count = hit_within(game, attack, x, y, attack.weapon.blast_radius) if on_table else 0
    game.note(rule)
    if game.recorder is not None:
        place = f"{attack.weapon.name} {how} ({x:.1f}, {y:.1f})"
        text = "{name}; models hit: {a}" if on_table else "{name}, off the table"
        game.log(rule, attack.unit, text, count, name=place)


def _fire_blast(game: Game, rule: Rule, attack: Attack, less: int) -> tuple[float, float]:
    _, x, y = blast_point(game, attack)
    team = attack.unit.team
    to_x, to_y = scatter(game, team, x, y, less)
    if attack.reroll_hits_to > 0 and (to_x != x or to_y != y):
        to_x, to_y = scatter(game, team, x, y, less)
    drifted = to_x != x or to_y != y
    _land_blast(game, rule, attack, to_x, to_y, "scatters to" if drifted else "lands on")
    return to_x, to_y


@mypyc_attr(allow_interpreted_subclasses=True)
class Blast(Rule):
    id = "core.shoot.blast"
    origin = BASE
    needs = ("blast", "large-blast", "ordnance")
    after = (ToHit,)
    text = (
        "A blast is centred on a target model that is seen and in range, clear of friends, and on "
        "an arrow drifts 2D6 minus BS. Each base touched is a hit. It is 3 across, or 5 if large."
    )
    simplified = "The marker is put where it covers the most enemies. It hits on every floor."

    def ready_shot(self, game: Game, attack: Attack) -> None:
        if (
            attack.shots > 0
            and attack.weapon.blast_radius > 0.0
            and not blast_point(game, attack, True)[0]
        ):
            attack.shots = 0

    def find_hits(self, game: Game, attack: Attack, volley: Volley) -> bool:
        if attack.weapon.blast_radius == 0.0:
            return False
        for _ in range(attack.shots):
            _fire_blast(game, self, attack, max(0, attack.skill))
        return True


@mypyc_attr(allow_interpreted_subclasses=True)
class Barrage(Rule):
    id = "core.shoot.barrage"
    origin = BASE
    needs = ("barrage",)
    after = (Blast,)
    text = (
        "A barrage is a pinning blast whose cover is judged from its centre. Fired unseen, it "
        "drifts the full 2D6. A unit's further markers touch the first, by the scatter die. It "
        "strikes side armour."
    )
    simplified = "No gun has a minimum range. On a Hit, a further marker lands on the first."

    def find_hits(self, game: Game, attack: Attack, volley: Volley) -> bool:
        if not attack.weapon.has("barrage"):
            return False
        team = attack.unit.team
        for _ in range(attack.shots):
            if "barrage" in volley.memo:
                x, y = volley.marker_x, volley.marker_y
                if not game.dice.scatter_hits(team):
                    ux, uy = game.dice.direction(team)
                    x += ux * 2.0 * attack.weapon.blast_radius
                    y += uy * 2.0 * attack.weapon.blast_radius
                _land_blast(game, self, attack, x, y, "follows at")
            else:
                less = max(0, attack.skill) if attack.seen else 0
                less -= game.dice.d6(team) if FIRED_BLIND in volley.memo else 0
                x, y = _fire_blast(game, self, attack, less)
                volley.memo["barrage"] = 1
                volley.marker_x, volley.marker_y = x, y
            attack.x, attack.y = x, y
        attack.from_above = True
        return True


@final
@mypyc_attr(acyclic=True)
class Flame:
    """A template laid from a model's base in one direction."""

    def __init__(self, x: float, y: float, radius: float, ux: float, uy: float) -> None:
        self.x = x + ux * radius
        self.y = y + uy * radius
        self.ux = ux
        self.uy = uy

    def touches(self, x: float, y: float, radius: float) -> bool:
        along, across = turned(x - self.x, y - self.y, self.ux, -self.uy)
        return template_gap(along, across) < radius

    def count(self, unit: Unit, firer: Model) -> int:
        count = 0
        if unit.inside < 0:
            for model in unit.models:
                hull = model.hull
                if hull is None:
                    count += model is not firer and self.touches(model.x, model.y, model.radius)
                else:
                    count += model is not firer and self.reaches(hull)
        return count

    def reaches(self, shape: Shape) -> bool:
        for step in range(9):
            along = (TEMPLATE_LENGTH - TEMPLATE_RADIUS) * step / 8.0
            width = TEMPLATE_RADIUS * step / 8.0
            if shape.distance(self.x + self.ux * along, self.y + self.uy * along) <= width:
                return True
        return False


def lay_flame(game: Game, attack: Attack) -> Flame | None:
    """The template that covers most of the target, then most other enemies, and no friend."""
    unit, by = attack.unit, attack.by
    if attack.piece.id >= 0:
        points = [attack.piece.shape.rim(by.x, by.y, -BERTH)]
    else:
        points = [(m.x, m.y) for m in nearest_first(attack.target.models, by.x, by.y)[:AIMS_TRIED]]
    best: Flame | None = None
    most = 0
    for to_x, to_y in points:
        x, y, radius = muzzle(game, unit, by, to_x, to_y)
        ux, uy = heading(to_x - x, to_y - y)
        if attack.weapon.has("torrent"):
            radius += clamp(length(to_x - x, to_y - y) - radius - TORRENT_LEAD, 0.0, TORRENT_RANGE)
        for cos, sin in SWINGS:
            vx, vy = turned(ux, uy, cos, sin)
            flame = Flame(x, y, radius, vx, vy)
            on_piece = attack.piece.id >= 0 and flame.reaches(attack.piece.shape)
            score = 1000 * (flame.count(attack.target, by) + on_piece)
            if score == 0 or any(flame.count(friend, by) > 0 for friend in _spared(game, unit)):
                continue
            for enemy in game.enemies(unit):
                score += flame.count(enemy, by)
            if score > most:
                best, most = flame, score
    return best


@mypyc_attr(allow_interpreted_subclasses=True)
class Template(Rule):
    id = "core.shoot.template"
    origin = BASE
    needs = ("template",)
    after = (ToHit,)
    text = (
        "A template is laid from the firer's base over as many target models as it can cover, "
        "and no friend. All that it touches is hit, with no cover save. That of an inferno "
        "cannon or an acid spray may start up to 12 from the firer."
    )
    simplified = "The best of a few directions is taken. It hits on every floor."

    def ready_shot(self, game: Game, attack: Attack) -> None:
        if attack.shots > 0 and attack.weapon.is_template and lay_flame(game, attack) is None:
            attack.shots = 0

    def find_hits(self, game: Game, attack: Attack, volley: Volley) -> bool:
        if not attack.weapon.is_template:
            return False
        flame = lay_flame(game, attack)
        if flame is None:
            return True
        if game.recorder is not None:
            far = TEMPLATE_LENGTH - TEMPLATE_RADIUS
            x, y = flame.x + flame.ux * far, flame.y + flame.uy * far
            game.recorder.trace(FLAME, flame.x, flame.y, x, y, TEMPLATE_RADIUS)
        attack.ignores_cover = True
        total = 0
        for enemy in game.enemies(attack.unit):
            count = flame.count(enemy, attack.by) * attack.shots
            _record(attack, enemy, count)
            total += count
        for piece in game.table.targets:
            if piece.id != attack.unit.inside and flame.reaches(piece.shape):
                attack.hit_pieces.append(piece)
        game.note(self, attack.unit, "{name}; models hit: {a}", total, name=attack.weapon.name)
        return True
