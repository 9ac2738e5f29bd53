"""Random games, for tests that run on every scenario."""

import hashlib
import random
import warnings
from pathlib import Path

import wargym
from tests.coherency import KeepsCoherency
from tests.drawing import random_settings
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym.core.running.starting import start_game
from wargym.rules.invariants import broken_invariants
from wargym.rules.missions.muster import reader_of
from wargym.rules.movement.space import is_coherent

# The three standard missions are one scenario with different files, and the first stands for all.
SCENARIOS = [n for n in wargym.scenario_names() if n not in ("capture-and-control", "annihilation")]
WATCHERS = [Path(__file__).with_name(name) for name in ("soundness.py", "coherency.py")]


def random_ruleset(scenario, rng):
    """Settings that do not go together are refused, and drawn again. Armies keep coherency."""
    has_armies = any(map(reader_of, load_ruleset(scenario, {}).declared.values()))
    watch = WATCHERS if has_armies else WATCHERS[:1]
    for _ in range(50):
        try:
            with warnings.catch_warnings(action="ignore"):  # of armies over the advised points
                return load_ruleset(scenario, random_settings(scenario, rng), watch)
        except UserError:
            continue
    raise AssertionError(f"no random settings of {scenario} were accepted")


def play_checked(rules, seed, every_decision=True):
    """One random game, with the invariants checked at its end and at every decision."""
    game, rng = start_game(rules, seed), random.Random(seed)
    watched = KeepsCoherency.id in rules.by_id
    while True:
        faults = broken_invariants(game) if every_decision or game.over else []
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
