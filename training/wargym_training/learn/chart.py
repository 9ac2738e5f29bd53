"""The picture of a learning curve."""

import io
import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Point = tuple[str, str, int, float]  # side, stage, games, score

ZOOM: Final = 2  # drawn large and shrunk, which smooths the lines
WIDTH, HEIGHT = 820 * ZOOM, 290 * ZOOM
LEFT, RIGHT, TOP, BOTTOM = 64 * ZOOM, WIDTH - 36 * ZOOM, 44 * ZOOM, HEIGHT - 46 * ZOOM
INK, GRID = "#333333", "#e4e4e4"
COLOURS: Final = {"evolve": "#0072b2", "lesson": "#999999", "practice": "#d55e00", "trial": INK}
MOST_POINTS: Final = 30  # of one stage; more are averaged


def curve_picture(points: Sequence[Point]) -> bytes:
    """A PNG, with a panel for each side."""
    sides = list(dict.fromkeys(point[0] for point in points))
    most_games = max(point[2] for point in points)
    sheet = Image.new("RGB", (WIDTH, HEIGHT * len(sides)))
    for number, side in enumerate(sides):
        lines = {
            stage: _thinned(own)
            for stage in COLOURS
            if (own := [point[2:] for point in points if point[:2] == (side, stage)])
        }
        sheet.paste(_panel(side, lines, most_games), (0, HEIGHT * number))
    file = io.BytesIO()
    sheet.reduce(ZOOM).save(file, "PNG")
    return file.getvalue()


def _thinned(points: list[tuple[int, float]]) -> list[tuple[float, float]]:
    parts = np.array_split(np.array(points), min(len(points), MOST_POINTS))
    return [(float(part[:, 0].mean()), float(part[:, 1].mean())) for part in parts]


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span a range."""
    span = max(high - low, 0.05)
    unit = 10.0 ** math.floor(math.log10(span / 6))
    step = next(unit * n for n in (1, 2, 5, 10) if span / (unit * n) <= 6)
    return [step * n for n in range(math.floor(low / step), math.ceil((low + span) / step) + 1)]


def _panel(side: str, lines: dict[str, list[tuple[float, float]]], most_games: int) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(13 * ZOOM)
    scores = [score for line in lines.values() for _, score in line]
    across, up = _ticks(0, max(6, most_games)), _ticks(min(scores), max(scores))

    def at(games: float, score: float) -> tuple[float, float]:
        height = (score - up[0]) / (up[-1] - up[0])
        return LEFT + (RIGHT - LEFT) * games / across[-1], BOTTOM - (BOTTOM - TOP) * height

    for score in up:
        x, y = at(0, score)
        draw.line([(x, y), (RIGHT, y)], GRID, ZOOM)
        draw.text((x - 8 * ZOOM, y), f"{round(score, 3):+g}", INK, font, "rm")
    for games in across:
        draw.text((at(games, 0)[0], BOTTOM + 7 * ZOOM), f"{games:,.0f}", INK, font, "mt")
    draw.text((WIDTH / 2, HEIGHT - 4 * ZOOM), "games played", INK, font, "md")
    draw.text(
        (LEFT, TOP / 2), f"{side}: mean score against its opponents of the time", INK, font, "lm"
    )
    for number, (stage, line) in enumerate(lines.items()):
        spots = [at(*point) for point in line]
        key = (RIGHT - 80.0 * ZOOM * (len(lines) - number), TOP / 2)
        draw.text((key[0] + 14 * ZOOM, key[1]), stage, INK, font, "lm")
        if stage == "trial" or len(spots) == 1:
            for spot in [*spots, key]:
                draw.circle(spot, 4 * ZOOM, COLOURS[stage])
        else:
            draw.line(spots, COLOURS[stage], 2 * ZOOM, joint="curve")
            draw.line(
                [(key[0] - 8 * ZOOM, key[1]), (key[0] + 8 * ZOOM, key[1])], COLOURS[stage], 2 * ZOOM
            )
    return image
