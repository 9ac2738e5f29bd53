"""Making a game, and playing it up to its first decision."""

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import ENGINE, Step
from wargym.core.dice import seeded_dice
from wargym.core.events import Recorder
from wargym.core.game import BEGIN, Game
from wargym.core.ruleset import Ruleset


def blank_game(rules: Ruleset, seed: int, record: bool = False) -> Game:
    """A game with no table, no units and nothing to do."""
    firings = vec[i64]([0] * len(rules.listed))
    game = Game(rules, seed, seeded_dice(seed), firings, vec[i64]([0] * len(rules.counter_names)))
    if record:
        game.recorder = Recorder()
        game.dice.shown = []
    return game


def set_up(game: Game) -> Game:
    """Muster the forces in a blank game, and play to its first decision."""
    for rule in game.rules.standing:
        game.firings[rule.slot] += 1
    game.rules.scenario.muster(game)
    for rule in game.hooks.set_up:
        rule.set_up(game)
    game.queued.append(Step(ENGINE, BEGIN, -1, 0, None))
    game.advance()
    return game


def start_game(rules: Ruleset, seed: int, record: bool = False) -> Game:
    game = blank_game(rules, seed, record)
    game.trail = bytearray()
    try:
        return set_up(game)
    except Exception as error:
        game.explain(error)
        raise
