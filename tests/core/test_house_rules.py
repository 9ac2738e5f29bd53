"""A user's rules in plain Python."""

import pytest

import wargym
from tests.playing import play_on
from wargym.scenarios.monster_mash.troops import Fear


class NoFear(wargym.Rule):
    id = "mm.fear"
    text = "Nobody is afraid."


class LateFear(Fear):
    def turn_started(self, game):
        if game.turn > 100:
            super().turn_started(game)


class Stateful(wargym.Rule):
    id = "house.stateful"

    def turn_started(self, game):
        self.turns = game.turn


class Undeclared(wargym.Rule):
    id = "house.undeclared"

    def turn_started(self, game):
        game.add_count(wargym.Counter("stray", "stray"))


class NoRunning(wargym.Rule):
    id = "house.no-running"
    kinds = (wargym.Kind("shoot", "shooting"), wargym.Kind("run-or-shoot", "choosing"))

    def restrict(self, game, unit, decision):
        decision.keep([option for option in decision.options if option.tag != "run"])


class Endless(wargym.Rule):
    id = "house.endless"

    def set_up(self, game):
        game.then(self, "again")

    def run(self, game, unit, step):
        game.then(self, "again")


def fired(id, *house_rules):
    total = 0
    for seed in range(4):
        game = wargym.new_game("monster-mash", seed, house_rules=list(house_rules))
        play_on(game, seed)
        total += game.fired[id]
    return total


@pytest.mark.parametrize("rule", [NoFear, LateFear])
def test_a_rule_replaces_the_one_whose_id_it_takes(rule):
    assert fired("mm.fear") > 0
    assert fired("mm.fear", rule) == 0


def test_a_rule_can_veto_options():
    assert fired("core.move.run") > 0
    assert fired("core.move.run", NoRunning) == 0


def test_a_rule_that_keeps_state_is_told_where_to_put_it():
    with pytest.raises(AttributeError, match=r"Rules hold no state.*Counter"):
        fired("house.stateful", Stateful)


def test_an_undeclared_counter_is_named():
    with pytest.raises(wargym.UserError, match="'stray' is in no rule's `counters`"):
        fired("house.undeclared", Undeclared)


def test_rules_that_loop_for_ever_are_stopped_with_the_seed():
    with pytest.raises(wargym.EngineError, match="seed 12"):
        play_on(wargym.new_game("monster-mash", 12, house_rules=Endless), 0)
