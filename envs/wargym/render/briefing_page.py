"""A briefing as a page, with a picture of its table."""

import base64
import random
from typing import Final

from markupsafe import Markup
from PIL import Image

from wargym.core.game import SET_UP, Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.render.briefing import Briefing
from wargym.render.canvas import Canvas, faded, table_canvas
from wargym.render.picture import PAPER, TEAMS, draw_figure, png_bytes
from wargym.render.scene import scene_of
from wargym.render.terrain_art import COLOURS
from wargym.rules.missions.pitched_battle import DEPLOY, deployment_zones
from wargym.rules.missions.vocabulary.board import homes_of, markers_of, zones_of
from wargym.rules.missions.vocabulary.words import spelt

PIXELS: Final = 1000
PAGE: Final = Markup("""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
body {{ font: 17px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto;
  padding: 0 1rem; color: #1c1f22; overflow-wrap: anywhere }}
h1 {{ margin-bottom: .25rem }} h2 {{ font-size: 1.1rem; margin: 1.5rem 0 .25rem }}
img {{ width: 100%; border-radius: 6px }} ul {{ margin: 0; padding-left: 1.2rem }}
li {{ margin: .3rem 0 }}
</style>
<h1>{title}</h1>{opening}
<img alt="One way in which the table can be set up" src="data:image/png;base64,{picture}">
{sections}</html>
""")


def _before_deployment(rules: Ruleset, seed: int) -> Game:
    game, rng = start_game(rules, seed), random.Random(seed)
    while game.decision and game.phase == SET_UP and game.decision.kind != DEPLOY.name:
        game.pick(rng.randrange(len(game.decision.options)))
    return game


def _shade_zones(canvas: Canvas, game: Game) -> None:
    """Square by square, which shows any shape just as the rules see it."""
    table = game.table
    for team in range(2) if homes_of(game) else []:
        regions = deployment_zones(game, next(unit for unit in game.units if unit.team == team))
        for column in range(int(2 * table.width)):
            for row in range(int(2 * table.depth)):
                x, y = column / 2 + 0.25, row / 2 + 0.25
                if any(region.admits(x, y, 0.0) for region in regions):
                    canvas.circle((x, y), 0.11, faded(TEAMS[team], 0.55))


def draw_table(rules: Ruleset, seed: int = 0) -> Image.Image:
    """The table as the armies are about to deploy, after random choices."""
    game = _before_deployment(rules, seed)
    scene = scene_of(game)
    canvas = table_canvas(scene.scenery, PIXELS)
    _shade_zones(canvas, game)
    for figure in scene.figures:
        draw_figure(canvas, figure)
    for marker in markers_of(game):
        x, y, reach = marker.shape.x, marker.shape.y, marker.reach + marker.shape.half_width
        canvas.circle((x, y), reach, faded(COLOURS["goal"], 0.7), canvas.hair)
        below = 1.8 if y < game.table.depth - 3 else -1.8
        canvas.write((x, y + below), marker.name, 14, COLOURS["goal"])
    for name, plot in zones_of(game).items():
        canvas.write((plot.shape.x, plot.shape.y - 1.8), spelt(name), 14, PAPER)
    depth, hair = game.table.depth, canvas.hair
    caption = 'One way in which the table can be set up. North is up, and squares are 6".'
    canvas.write((0.0, depth + 16 * hair), caption, 14, PAPER, "lm")
    x = 0.0
    for team, name in enumerate(scene.teams if homes_of(game) else []):
        x += 20 * hair + canvas.write(
            (x, depth + 36 * hair), f"{name} deploys here", 13, TEAMS[team], "lm"
        )
    return canvas.finished()


def briefing_page(briefing: Briefing, picture: Image.Image) -> str:
    def each(form: str, lines: list[str]) -> Markup:
        return Markup().join(Markup(form).format(line) for line in lines)

    return PAGE.format(
        title=briefing.title,
        opening=each("<p>{}</p>", briefing.opening),
        picture=base64.b64encode(png_bytes(picture)).decode(),
        sections=Markup("\n").join(
            Markup("<h2>{}</h2><ul>{}</ul>").format(heading, each("<li>{}</li>", lines))
            for heading, lines in briefing.sections.items()
        ),
    )
