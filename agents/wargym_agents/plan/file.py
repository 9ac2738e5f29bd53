"""A plan's file, and checking its words against a ruleset."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Final

import msgspec
import tomli_w
from msgspec import Meta, Struct, field

from wargym import __version__
from wargym.core.errors import UserError, plain_name, unknown
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import View
from wargym.data.files import read_toml, write_atomically
from wargym.data.forms import Name, read_form
from wargym.data.places import Place
from wargym.observe.layout import feature_names
from wargym.rules.missions.vocabulary.filters import NOT
from wargym_agents.plan.following.places import PLACES, role_in, unnumbered
from wargym_agents.plan.following.roles import MISSION_WORDS, marks_by_word
from wargym_agents.plan.stages import MAX_GROUPS, Group, Plan
from wargym_agents.scripted.tactician import Tactician

PLAN_VERSION: Final = 1
USUAL_BASE: Final = "tactician"
SAMPLE_GAMES: Final = 20  # in which a unit, terrain or zone must appear, for its name to be known


class PlanFile(Struct, kw_only=True, forbid_unknown_fields=True):
    version: int = PLAN_VERSION
    wargym_version: Name = ""
    base: Annotated[str, Meta(max_length=1_000)] = USUAL_BASE  # a bot, or a saved policy's path
    groups: Annotated[list[Group], Meta(min_length=1, max_length=MAX_GROUPS)] = field(name="group")


def read_plan(path: Path) -> PlanFile:
    data = read_toml(path)
    if not any(plain_name(key) == "group" for key in data):
        raise UserError(f"{path} is not a plan: it has no line [[group]].")
    return read_form(data, PlanFile, Place(str(path), path), PLAN_VERSION)


def save_plan(path: Path, plan: Plan, base: str = USUAL_BASE, comment: str = "") -> None:
    def lines(table: dict[str, Any]) -> str:
        """tomli_w would put short stages in braces, which nobody could read as a recipe."""
        until = table.pop("until", None)
        return tomli_w.dumps(table) + "".join(
            f"until.{line}\n" for line in tomli_w.dumps(until or {}).splitlines()
        )

    heading = {"version": PLAN_VERSION, "wargym_version": __version__, "base": base}
    text = "".join(f"# {line}\n" for line in comment.splitlines()) + lines(heading)
    for group in msgspec.to_builtins(plan):
        stages = group.pop("stage")
        text += f"\n[[group]]\n{lines(group)}"
        text += "".join(f"\n[[group.stage]]\n{lines(stage)}" for stage in stages)
    write_atomically(path, text)


def _names_in(game: Game) -> tuple[set[str], set[str]]:
    """The words that pick out a game's units, and those that name its terrain and zones."""
    roles = {trait for unit in game.units for m in unit.models for trait in m.profile.traits}
    roles |= {trait for unit in game.units for trait in unit.traits}
    for words in {tuple(plain_name(unit.name).split("-")) for unit in game.units}:
        roles |= {"-".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2)}
    sites = [*(piece.name for piece in game.table.pieces), *(z.name for z in game.table.zones)]
    return roles, {name(site) for site in sites for name in (plain_name, unnumbered)}


def _positions(rules: Ruleset) -> Iterator[Game]:
    """Sample games, as each turn begins and at the end."""
    bot = Tactician()
    for seed in range(SAMPLE_GAMES):
        game, turn = start_game(rules, seed), 0
        while game.decision is not None:
            if turn != (turn := game.turn):
                yield game
            game.pick(bot.act(View(game, game.decision.seat_index)))
        yield game


def _words(plan: Plan, file: Place) -> Iterator[tuple[str, str, Place]]:
    """Each word in a plan, with what sort of thing it should name and where it stands."""
    for number, group in enumerate(plan):
        place = file.at("group", number)
        yield from (("unit", word, place.at("units")) for word in group.units)
        for step, stage in enumerate(group.stages):
            at = place.at("stage", step)
            yield from (("option", word, at.at("take")) for word in stage.take)
            yield from (("option", word, at.at("avoid")) for word in stage.avoid)
            yield from (("unit", word, at.at("target")) for word in stage.target)
            for sort, word, keys in [
                ("place", stage.go_to, ["go_to"]),
                ("place", stage.away_from, ["away_from"]),
                ("feature", stage.most, ["most"]),
                ("feature", stage.least, ["least"]),
                ("mark", stage.until.mark, ["until", "mark"]),
                ("counter", stage.until.counter, ["until", "counter"]),
            ]:
                if word and isinstance(word, str):
                    yield sort, word, at.at(*keys)


def check_plan(plan: Plan, path: Path, rules: Ruleset) -> None:
    """Refuse a word that means nothing under these rules: its step would silently be idle."""
    units, places = {*MISSION_WORDS, *marks_by_word(rules)}, set(PLACES)
    known = {
        "option": {tag.name for tag in rules.tags},
        "feature": set(feature_names(rules)),
        "mark": set(marks_by_word(rules)),
        "counter": {counter.name for counter in rules.counters},
        "unit": units,
        "place": places,
    }

    def is_known(sort: str, typed: str) -> bool:
        word = plain_name(typed).removeprefix(NOT * (sort == "unit"))
        if word in map(plain_name, known[sort]):
            return True
        return sort == "place" and role_in(word) != "" and is_known("unit", role_in(word))

    positions = _positions(rules)
    file = Place(str(path), path)
    for sort, word, place in _words(plan, file):
        while not is_known(sort, word):
            game = next(positions, None) if sort in ("unit", "place") else None
            if game is None:
                raise place.error(unknown(sort, word, sorted(known[sort])))
            roles, sites = _names_in(game)
            units |= roles
            places |= sites
