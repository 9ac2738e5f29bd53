"""A replay as an animated GIF. All that happens in one phase happens at once."""

import io
import math
from dataclasses import dataclass, field
from typing import Final

from msgspec.structs import replace
from PIL import Image, ImageColor

from wargym.core.errors import UserError
from wargym.core.events import BLAST, BLOW, FLAME
from wargym.render.canvas import Canvas, faded, table_canvas
from wargym.render.picture import (
    TEAMS,
    draw_fallen,
    draw_figure,
    draw_footer,
    draw_zone_labels,
    star,
)
from wargym.render.record import Trace
from wargym.render.replay import Replay
from wargym.render.scene import Figure, Scene
from wargym.render.terrain_art import COLOURS, Point

MOST_FRAMES: Final = 400
FRAME_MS: Final = 70
REST_MS: Final = 260
END_MS: Final = 2500
PALETTE_SIZE: Final = 96
FIRE: Final = COLOURS["fire"]
SPARK: Final = COLOURS["spark"]


@dataclass
class Segment:
    """A stretch of the game, from one scene to another."""

    before: Scene
    after: Scene
    fallen: list[Figure]  # before it began
    traces: list[Trace] = field(default_factory=list)
    slain: list[Figure] = field(default_factory=list)

    @property
    def frames(self) -> int:
        places = [{(f.id, f.x, f.y) for f in scene.figures} for scene in (self.before, self.after)]
        return 9 if self.traces else 5 if places[0] != places[1] else 0


def _progress(time: float, start: float, end: float) -> float:
    return min(1.0, max(0.0, (time - start) / (end - start)))


def _between(start: Point, end: Point, part: float) -> Point:
    return start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part


def _segments(replay: Replay, start: int, end: int) -> list[Segment]:
    """One for each phase, and another from its first blow on, so that charges arrive first."""
    segments: list[Segment] = []
    fallen: list[Figure] = []
    last: Scene | None = None
    for at, (event, scene) in zip(range(end + 1), replay.scenes(), strict=False):
        scene.caption = f"Turn {event.turn}, {replay.teams[event.team]}: {event.phase}"
        last = last or scene
        if at >= start:
            first_blow = (
                _has_blows(event.traces) and segments and not _has_blows(segments[-1].traces)
            )
            if not segments or first_blow or scene.caption != last.caption:
                segments.append(Segment(last, scene, fallen))
            segments[-1].after = scene
            segments[-1].traces += event.traces
        if event.slain:
            slain = [figure for figure in last.figures if figure.id in event.slain]
            fallen = fallen + slain
            if segments:
                segments[-1].slain += slain
        last = scene
    if replay.outcome and end == len(replay.events) - 1:
        closing = replace(segments[-1].after, caption=replay.outcome.reason)
        segments.append(Segment(closing, closing, fallen))
    return segments


def _has_blows(traces: list[Trace]) -> bool:
    return any(trace[0] == BLOW for trace in traces)


def _draw_trace(canvas: Canvas, trace: Trace, time: float) -> None:
    sort, x, y, to_x, to_y, radius = trace
    start, end, head = (x, y), (to_x, to_y), _progress(time, 0.0, 0.6)
    angle = math.atan2(to_y - y, to_x - x)
    if sort == BLAST:
        grown = radius * math.sqrt(_progress(time, 0.3, 0.75))
        canvas.circle(end, grown, faded(FIRE, 0.7 - 0.5 * time))
        canvas.circle(end, grown, FIRE, 1.5 * canvas.hair)
        canvas.circle(end, 0.55 * grown, faded(SPARK, 1.0 - time))
    elif sort == FLAME:
        for part, colour in [(head, FIRE), (0.6 * head, SPARK)]:
            (mid_x, mid_y), size = _between(start, end, part), radius * part
            turns = [angle + 0.35 * step for step in range(-5, 6)]
            tip = [(mid_x + size * math.cos(a), mid_y + size * math.sin(a)) for a in turns]
            canvas.path([start, *tip], faded(colour, 0.85 - 0.45 * time))
    elif sort == BLOW:
        reach = max(0.5, math.dist(start, end) - 0.3)
        sweep = min(0.7, 0.6 / reach)
        swing = (angle - sweep, angle - sweep + 2 * sweep * head)
        canvas.arc(start, reach, swing, "#ffffff", 2 * canvas.hair)
    else:
        canvas.path([start, _between(start, end, head)], faded(SPARK, 0.4), canvas.hair)
        if head < 1.0:
            streak = [_between(start, end, part) for part in (max(0.0, head - 0.2), head)]
            canvas.path(streak, "#ffffff", 1.5 * canvas.hair)
        else:
            canvas.path(star(end, 0.7, 0.2, 4, 0.4), SPARK)


def _frame(segment: Segment, time: float, width: int) -> Image.Image:
    moving = (0.6, 1.0) if _has_blows(segment.traces) else (0.0, 0.4 if segment.traces else 1.0)
    pace = _progress(time, *moving)
    gone = pace * pace * (3 - 2 * pace)
    landed = _progress(time, 0.7 if segment.traces else 0.0, 1.0)
    scene = segment.after if landed else replace(segment.before, caption=segment.after.caption)
    canvas = table_canvas(scene.scenery, width)
    for figure in segment.fallen + (segment.slain if landed else []):
        draw_fallen(canvas, figure)
    starts = {figure.id: figure for figure in segment.before.figures}
    survivors = {figure.id for figure in segment.after.figures}
    ends = starts | {figure.id: figure for figure in segment.slain + segment.after.figures}
    standing: list[tuple[Figure, float]] = []
    for id, end in ends.items():
        start = starts.get(id, end)
        x, y = _between((start.x, start.y), (end.x, end.y), gone)
        if (x, y) != (start.x, start.y):
            canvas.path([(start.x, start.y), (x, y)], faded(TEAMS[end.team], 0.25), canvas.hair)
        alpha = (1.0 if id in starts else pace) * (1.0 if id in survivors else 1.0 - landed)
        standing.append((replace(end, x=x, y=y, wounds=(end if landed else start).wounds), alpha))
    for figure, alpha in sorted(standing, key=lambda pair: pair[0].z):
        if alpha > 0.0:
            draw_figure(canvas, figure, alpha)
    for index, trace in enumerate(segment.traces):
        delay = 0.35 * index / len(segment.traces)
        if time > delay:
            _draw_trace(canvas, trace, _progress(time, delay, delay + 0.6))
    draw_zone_labels(canvas, scene.scenery)
    draw_footer(canvas, scene)
    return canvas.finished()


def _palette(samples: list[Image.Image]) -> Image.Image:
    """One for the whole film, so that still things do not flicker. Key colours are exact."""
    sheet = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, index * sample.height))
    palette = sheet.quantize(PALETTE_SIZE, Image.Quantize.MAXCOVERAGE)
    common = sheet.quantize(PALETTE_SIZE, Image.Quantize.MEDIANCUT)
    exact = [part for colour in COLOURS.values() for part in ImageColor.getrgb(colour[:7])]
    found = [(image.getpalette() or [])[: 3 * PALETTE_SIZE] for image in (palette, common)]
    palette.putpalette(exact + found[0] + found[1])
    return palette


def gif_bytes(replay: Replay, start: int, end: int, width: int = 640) -> bytes:
    """From one moment to another. A long game gets fewer frames for each phase."""
    if start > end:
        raise UserError(f"A GIF cannot start at moment {start} and end earlier, at {end}.")
    *segments, closing = _segments(replay, start, end)
    segments = [segment for segment in segments if segment.frames]
    segments = [*segments[:: 1 + len(segments) // MOST_FRAMES], closing]
    share = min(1.0, MOST_FRAMES / max(1, sum(segment.frames for segment in segments)))
    busiest = sorted(segments, key=lambda segment: -len({trace[0] for trace in segment.traces}))[:2]
    samples = [_frame(segment, 0.7, width) for segment in [segments[0], *busiest, closing]]
    palette = _palette(samples)
    frames: list[Image.Image] = []
    durations: list[int] = []
    for segment in segments:
        count = max(1, int(share * segment.frames))
        for number in range(1, count + 1):
            frame = _frame(segment, number / count, width)
            frames.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
            durations.append(FRAME_MS if number < count else REST_MS)
    durations[-1] = END_MS
    buffer = io.BytesIO()
    frames[0].save(
        buffer, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return buffer.getvalue()
