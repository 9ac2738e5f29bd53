"""A table from above, to scale, with models drawn as the viewer draws them."""

import io
import math
from collections.abc import Iterable
from typing import Final

from PIL import Image

from wargym.core.errors import UserError
from wargym.core.geometry import Shape, clamp, disc
from wargym.render.canvas import Canvas, faded, table_canvas
from wargym.render.replay import Replay
from wargym.render.scene import Figure, Scene, Scenery
from wargym.render.terrain_art import COLOURS, SMALL, Point

TEAMS: Final = [COLOURS["team0"], COLOURS["team1"]]
INK: Final = COLOURS["ink"]
PAPER: Final = COLOURS["paper"]
MOST_WOUNDS_SHOWN: Final = 40


def star(centre: Point, outer: float, inner: float, spikes: int, turn: float = 0.0) -> list[Point]:
    corners = [(inner if n % 2 else outer, turn + n * math.pi / spikes) for n in range(2 * spikes)]
    return [(centre[0] + r * math.cos(a), centre[1] + r * math.sin(a)) for r, a in corners]


def _draw_base(canvas: Canvas, team: int, base: Shape, alpha: float = 1.0) -> str:
    """Team 0 is solid and team 1 a ring, so that they differ without colour. Returns the ink."""
    if team == 0:
        canvas.shape(base, faded(TEAMS[0], alpha))
        canvas.shape(base, faded(INK, 0.8 * alpha), 0.5 * canvas.hair)
        return INK
    band = max(1.3 * canvas.hair, min(0.2, 0.3 * base.half_depth))
    canvas.shape(base, faded(COLOURS["hollow"], alpha))
    canvas.shape(base, faded(TEAMS[1], alpha), band, -band / 2)
    return TEAMS[1]


def _draw_wounds(canvas: Canvas, figure: Figure) -> None:
    full = max(figure.full_wounds, figure.wounds)
    each, gap = math.tau / full, min(0.3, 1.6 / full)
    for wound in range(min(full, MOST_WOUNDS_SHOWN)):
        start = wound * each - math.tau / 4
        turns = (start + gap / 2, start + each - gap / 2)
        colour = PAPER if wound < figure.wounds else INK
        reach = figure.radius + 2.2 * canvas.hair
        canvas.arc((figure.x, figure.y), reach, turns, colour, 1.5 * canvas.hair)


def draw_figure(canvas: Canvas, figure: Figure, alpha: float = 1.0) -> None:
    words, centre, radius = figure.state.split(), (figure.x, figure.y), figure.radius
    unknown = "unknown" in words
    if not unknown and ("inside" in words or "held" in words or figure.wounds <= 0):
        alpha *= 0.55
    if "burning" in words:
        flames = star(centre, radius + 0.4, radius + 0.08, 7, figure.id)
        canvas.path(flames, faded(COLOURS["fire"], alpha))
    if unknown:
        canvas.circle(centre, radius + 0.55, faded(TEAMS[figure.team], 0.25 * alpha))
    if figure.z > 0.0:
        canvas.circle((figure.x + 0.25, figure.y + 0.25), radius, faded(INK, 0.5 * alpha))
    base = figure.shape()
    ink = _draw_base(canvas, figure.team, base, alpha)
    if figure.is_vehicle:
        nose, wing = 0.72 * base.half_width, 0.4 * radius
        chevron = [(nose - wing, -wing), (nose, 0.0), (nose - wing, wing)]
        canvas.path([base.world(*point) for point in chevron], faded(ink, alpha), 0.16)
        return
    if figure.is_monstrous:
        spikes = star(centre, 0.84 * radius, 0.52 * radius, 9, -math.tau / 4)
        canvas.path(spikes, faded(ink, 0.22 * alpha))
    tough = max(figure.full_wounds, figure.wounds) > 1
    if tough and (figure.wounds < figure.full_wounds or radius > 9 * canvas.hair):
        _draw_wounds(canvas, figure)
    label = "?" if unknown else "!" if "fleeing" in words else str(figure.wounds) if tough else ""
    size = min(22.0, 1.35 * radius / canvas.hair)
    if label and size >= 6.5:
        canvas.write(centre, label, size, faded(ink, alpha))


def draw_fallen(canvas: Canvas, figure: Figure) -> None:
    arm = 0.5 * min(figure.radius, 0.8)
    for lean in (arm, -arm):
        ends = [(figure.x - arm, figure.y - lean), (figure.x + arm, figure.y + lean)]
        canvas.path(ends, faded(TEAMS[figure.team], 0.45), 1.2 * canvas.hair)


def draw_zone_labels(canvas: Canvas, scenery: Scenery) -> None:
    """As the viewer has them: over a marker, along an edge, or just inside a larger zone."""
    hair = canvas.hair
    for zone in scenery.zones:
        shape = zone.shape()
        across, down = shape.extent_x, shape.extent_y
        colour = COLOURS["goal"] if zone.kind == "objective" else PAPER
        y = zone.y - down + (0.0 if zone.is_round else 10 * hair)
        if min(zone.half_width, zone.half_depth) <= SMALL:
            y = y - 9 * hair if zone.is_round else zone.y
            if not zone.is_round:
                colour = COLOURS["edge"]
                east, south = (across, 0.0) if across > down else (0.0, down)
                canvas.path(
                    [(zone.x - east, y - south), (zone.x + east, y + south)], colour, 3 * hair
                )
        name = zone.name[:1].upper() + zone.name[1:]
        canvas.label((zone.x, clamp(y, 8 * hair, scenery.depth - 8 * hair)), name, colour)


def draw_footer(canvas: Canvas, scene: Scene) -> None:
    hair, depth = canvas.hair, scene.scenery.depth
    canvas.write((0.0, depth + 16 * hair), scene.caption, 14, PAPER, "lm")
    x, y = 5 * hair, depth + 36 * hair
    for team, name in enumerate(scene.teams):
        text = f"{name}: {sum(figure.team == team for figure in scene.figures)}"
        _draw_base(canvas, team, disc(x, y, 5 * hair))
        x += 34 * hair + canvas.write((x + 10 * hair, y), text, 12, COLOURS["quiet"], "lm")


def draw_scene(
    scene: Scene,
    width: int = 560,
    trails: Iterable[tuple[int, list[Point]]] = (),
    fallen: Iterable[Figure] = (),
) -> Image.Image:
    """`trails` are paths, each with its team. `fallen` are marked with a cross."""
    canvas = table_canvas(scene.scenery, width)
    for team, points in trails:
        canvas.path(points, faded(TEAMS[team], 0.4), 1.2 * canvas.hair)
    for figure in fallen:
        draw_fallen(canvas, figure)
    for figure in sorted(scene.figures, key=lambda figure: figure.z):
        draw_figure(canvas, figure)
    draw_zone_labels(canvas, scene.scenery)
    draw_footer(canvas, scene)
    return canvas.finished()


def draw_replay(replay: Replay, width: int = 560) -> Image.Image:
    """A whole game in one picture: where it ended, where each model went, and where each fell."""
    paths: dict[int, tuple[int, list[Point]]] = {}
    seen: dict[int, Figure] = {}
    slain: set[int] = set()
    last: Scene | None = None
    for event, last in replay.scenes():
        slain.update(event.slain)
        if event.models:
            seen |= {figure.id: figure for figure in last.figures}
        for id, unit, x, y, *_ in event.models:
            paths.setdefault(id, (replay.units[unit][1], []))[1].append((x, y))
    if last is None:
        raise UserError("The replay has no events to draw.")
    standing = {figure.id for figure in last.figures}
    last.caption = (
        f"Turn {replay.events[-1].turn}. {replay.outcome.reason if replay.outcome else ''}"
    )
    # The paths of the fallen would bury those of the survivors, which tell the story.
    few = len(seen) <= 12
    trails = [path for id, path in paths.items() if few or id in standing or replay.cast[id][2] > 2]
    return draw_scene(last, width, trails, [f for id, f in seen.items() if id in slain])


def png_bytes(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", optimize=True)
    return buffer.getvalue()
