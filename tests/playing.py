"""Random games and random settings, for tests that run on every scenario."""

import hashlib
import random
import warnings

import wargym
from tests.coherency import KeepsCoherency
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym.core.game import start_game
from wargym.core.invariants import broken_invariants
from wargym.core.settings import Choice, Number, Switch, Whole
from wargym.data.armies.sheet import army_names
from wargym.rules.missions.muster import reader_of
from wargym.rules.space import is_coherent

SCENARIOS = wargym.scenario_names()
CHANGED_SHARE = 0.12  # of numbers; every word, switch and army is drawn
ANY_ARMY = {"troops_share": 0, "squad_limit": 100}  # so that every shipped list may attack


def random_settings(scenario, rng):
    """Any of the words and switches, and some numbers from anywhere in their range."""
    settings = {}
    for name, setting in load_ruleset(scenario, {}).declared.items():
        if name in ANY_ARMY:
            settings[name] = ANY_ARMY[name]
        elif reader_of(setting):
            settings[name] = rng.choice(army_names())
        elif isinstance(setting, Choice):
            settings[name] = rng.choice(setting.choices)
        elif isinstance(setting, Switch):
            settings[name] = rng.random() < 0.5
        elif isinstance(setting, Whole | Number) and rng.random() < CHANGED_SHARE:
            near = min(setting.high, max(setting.low, 2 * (setting.default or 3)))
            draw = rng.randint if isinstance(setting, Whole) else rng.uniform
            ends = [setting.low, setting.high]
            settings[name] = rng.choice([*ends, draw(*ends), *[draw(setting.low, near)] * 3])
    return settings | {"max_turns": rng.randint(1, 12)}


def random_ruleset(scenario, rng):
    """Settings that do not go together are refused, and drawn again. Armies keep coherency."""
    has_armies = any(map(reader_of, load_ruleset(scenario, {}).declared.values()))
    watch = [KeepsCoherency] if has_armies else []
    for _ in range(50):
        try:
            with warnings.catch_warnings(action="ignore"):  # of armies over the advised points
                return load_ruleset(scenario, random_settings(scenario, rng), watch)
        except UserError:
            continue
    raise AssertionError(f"no random settings of {scenario} were accepted")


def play_checked(rules, seed):
    """One random game, with the invariants checked at every decision."""
    game, rng = start_game(rules, seed), random.Random(seed)
    watched = KeepsCoherency.id in rules.by_id
    while True:
        faults = broken_invariants(game)
        assert not faults, (faults, seed, game.turn, game.phase, rules.recipe.settings)
        if game.over:
            return game
        index = rng.randrange(len(game.decision.options))
        unit, option = game.unit(game.decision.unit_id), game.decision.options[index]
        arriving = len(unit.models) if watched and not unit.on_table else -1
        game.apply(index)
        if unit.on_table and len(unit.models) == arriving and not unit.locked:
            assert is_coherent(unit), (option, seed, rules.recipe.settings)


def play_on(game, seed, decisions=10**9):
    """Make random choices, and return a digest of all that was offered and seen."""
    rng, digest = random.Random(seed), hashlib.sha256()
    for number in range(decisions):
        if game.over:
            break
        decision = game.decision
        offered = [(o.tag, o.label, o.x, o.y) for o in decision.options]
        digest.update(repr((decision.seat, decision.kind, offered, game.counters)).encode())
        if number % 5 == 0:
            digest.update(game.view(decision.seat).observation().tobytes())
        game.apply(rng.randrange(len(decision.options)))
    digest.update(repr((game.outcome, game.turn, game.fired)).encode())
    return digest.hexdigest()


def digests(seeds, decisions):
    """For comparing two builds."""
    return {
        f"{name} {seed}": play_on(wargym.new_game(name, seed), seed, decisions)
        for name in SCENARIOS
        for seed in seeds
    }
