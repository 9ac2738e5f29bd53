"""Faulty rules are refused or named, and loosely typed ones play alike in every build."""

import math
import pickle
import threading

import numpy as np
import pytest

import wargym
from tests.playing import play_on
from tests.table import Table, dummy, soldier
from wargym.api.loading import load_ruleset
from wargym.core.running.endless import MAX_DECISIONS_IN_A_TURN
from wargym.rules.catalogue import base_rules
from wargym.rules.wounds.attacks import ToWound
from wargym.rules.wounds.casualties import Allocation

HEAD = 'import wargym\nclass A(wargym.Rule):\n    id = "house.a"\n    text = "a"\n'
PRAY = wargym.Kind("pray", "praying", "stop")


def rule(**members):
    return type("Mine", (wargym.Rule,), {"id": "house.mine", "text": "Mine.", **members})


def played(house_rule, **settings):
    game = wargym.new_game("monster-mash", 1, house_rules=house_rule, max_turns=2, **settings)
    play_on(game, 1)
    return game


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('class B(wargym.Rule):\n    text = "b"\n', "rule B of .*mine.py needs an id"),
        ('class B(wargym.Rule):\n    id = "house.a"\n', "house.a .* twice, as A and as B"),
        ("    def turn_start(self, game): pass\n", "house.a .*turn_start.* is turn_started"),
        ("    def end_of_round(self, game): pass\n", "end_of_round, which is no hook"),
        ("    def turn_started(self): pass\n", r"define its hook as turn_started\(self, game\)"),
        ("    def turn_started(self, game): yield\n", "neither yield nor async"),
        ("    def offer(self, game, unit, decision): pass\n", "until it lists `kinds`"),
        ('    counter = (wargym.Counter("x", "x"),)\n', "Did you mean counters"),
        ('    settings = ("range",)\n', "'range' in its settings, which is no Setting"),
        ('    tags = (wargym.Tag("t", "t", -2),)\n', "house.a .* the family -2"),
        ('    tags = (wargym.Tag("t", "t", 4),)\n', "house.a .* the family 4"),
        ("    def __init__(self, worth): pass\n", "Cannot make the rule A with no arguments"),
    ],
)
def test_a_rule_that_would_be_idle_is_refused_as_it_loads(tmp_path, body, message):
    (tmp_path / "mine.py").write_text(HEAD + body)
    with pytest.raises(wargym.UserError, match=message):
        load_ruleset("monster-mash", {}, tmp_path / "mine.py")


def test_a_file_may_hold_helpers_bases_heirs_and_objects(tmp_path):
    (tmp_path / "mine.py").write_text(
        HEAD
        + "    def turn_starts(self, game): pass\n"
        + "    def begin(self, game): self.turn_starts(game)\n"
        + 'class Heir(A):\n    text = "heir"\n'
        + "class Base(wargym.Rule): pass\n"
        + "class Flag(Base):\n    def __init__(self, name): self.id = self.text = name\n"
        + 'LEFT = Flag("house.left")\nALL = [LEFT, Flag("house.right")]\n'
    )
    rules = load_ruleset("monster-mash", {}, tmp_path / "mine.py")
    found = [(rule.id, rule.text) for rule in rules.listed[-3:]]
    assert found == [("house.a", "heir"), ("house.left",) * 2, ("house.right",) * 2]


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        (lambda self, game: game.then(self, "later"), "house.mine queued .* no hook `run`"),
        (lambda self, game: game.ask(PRAY), "'pray' is asked, but is in no rule's `kinds`"),
        (lambda self, game: game.finish(self, 2, ""), "house.mine gave the game to team 2"),
        (lambda self, game: game.finish(self, 0, "", [math.nan, 0]), "house.mine ended"),
        (lambda self, game: game.units[0].lead.put(math.nan, 1.0), "ordinary numbers"),
        (lambda self, game: game.units[0].lead.put(1.0, 1e30), "ordinary numbers"),
        (lambda self, game: setattr(game.units[0].lead, "x", math.inf), "Model.x must be"),
        (lambda self, game: setattr(game.units[0].lead, "wounds", 1.5), "a whole number"),
        (lambda self, game: setattr(game.units[0], "dne", True), "Did you mean 'done'"),
    ],
)
def test_a_mistake_in_play_names_the_rule(hook, message):
    with pytest.raises(wargym.UserError, match=message) as caught:
        played(rule(turn_started=hook))
    assert "house.mine" in str(caught.value)


def test_any_error_in_a_hook_names_the_file_the_rule_and_the_hook():
    with pytest.raises(ZeroDivisionError) as caught:
        played(rule(turn_started=lambda self, game: 1 / 0))
    where = f"It happened in the rule house.mine of {__file__}, in its hook turn_started."
    assert where in caught.value.__notes__


def test_loose_types_mean_what_they_say():
    kills = wargym.Counter("kills", "kills")

    def modify_attack(self, game, attack, volley):
        attack.shots += np.int64(1)
        attack.auto_hit = 1
        return "ignored"

    def spares(self, game, unit, model, wound):
        game.add_count(kills, np.int64(2))

    table = Table(house_rules=rule(modify_attack=modify_attack, spares=spares, counters=[kills]))
    gunner = table.add(0, soldier("bolt-pistol"), (10, 10))
    target = table.add(1, dummy(wounds=2), (10, 15))
    table.shoot(gunner, target, dice=[4, 4])
    assert (target.gone, table.game.counters["kills"]) == (True, 2)


def test_shared_stat_lines_and_terrain_cannot_be_edited():
    game = wargym.new_game("containment", 1)
    for owner, name in [(game.units[0].lead.profile, "save"), (game.table.pieces[0].shape, "x")]:
        with pytest.raises(AttributeError, match="shared between games"):
            setattr(owner, name, 2)
    for shared in (game.table.pieces, game.table.solids, game.units[0].lead.profile.weapons):
        with pytest.raises(TypeError, match="shared between games"):
            shared.pop()


class Taunt(wargym.Rule):
    id = "house.taunt"
    text = "A player may taunt again and again."
    kinds = (PRAY,)
    tags = (wargym.Tag("taunt", "taunt"),)

    def set_up(self, game):
        game.ask(PRAY, seat=0)

    def offer(self, game, unit, decision):
        decision.add(self, self.tags[0])

    def choose(self, game, unit, decision, option):
        game.ask(PRAY, seat=0)


@pytest.mark.slow
def test_an_option_that_may_be_taken_for_ever_ends_the_game_as_unfinished():
    game = wargym.new_game("monster-mash", 0, house_rules=Taunt)
    while game.decision is not None:
        game.apply(len(game.decision.options) - 1)
    assert (game.steps, game.outcome.finished) == (MAX_DECISIONS_IN_A_TURN, False)
    assert "house.taunt can be used again and again" in game.outcome.reason
    faults = wargym.check_scenario("monster-mash", 1, house_rules=Taunt, max_turns=1)
    assert [(fault.check, "house.taunt" in fault.text) for fault in faults] == [("repeats", True)]


class Toll(wargym.Rule):
    def __init__(self, name, worth):
        self.id = self.text = f"house.{name}"
        self.worth = wargym.Whole(f"{name}_worth", worth, 0, 9, "Its worth.")
        self.paid = wargym.Counter(f"{name}_paid", "what it has paid")
        self.settings, self.counters = [self.worth], [self.paid]

    def round_ended(self, game):
        game.add_count(self.paid, self.worth.of(game))


def test_rules_made_with_parameters_have_their_own_ids_and_settings():
    tolls = [Toll("left", 1), Toll("right", 2)]
    game = wargym.new_game("monster-mash", 1, house_rules=tolls, max_turns=2, right_worth=5)
    game = pickle.loads(pickle.dumps(game))
    play_on(game, 1)
    assert (game.counters["left_paid"], game.counters["right_paid"]) == (2, 10)
    with pytest.raises(AttributeError, match="Rules hold no state"):
        game.rule("house.left").worth = 3
    assert load_ruleset("monster-mash", {}, Toll("left", 1)) is load_ruleset(
        "monster-mash", {}, tolls[0]
    )
    assert played(Toll("left", 3)).counters["left_paid"] == 6
    with pytest.raises(wargym.UserError, match="is there twice"):
        played([Toll("left", 1), Toll("left", 2)])


def order_with(*house_rules):
    return [rule.id for rule in load_ruleset("monster-mash", {}, list(house_rules)).listed]


def test_a_rule_moves_only_itself_to_keep_the_order_that_it_declares():
    usual = order_with()
    at = usual.index(ToWound.id)
    assert order_with(rule(before=(ToWound,))) == [*usual[:at], "house.mine", *usual[at:]]
    late = rule(id="house.late")
    assert order_with(rule(after=late), late) == [*usual, "house.late", "house.mine"]


def test_an_order_that_cannot_be_and_a_missing_rule_are_refused():
    with pytest.raises(wargym.UserError, match=r"cannot be: .*house\.mine"):
        order_with(rule(before=(ToWound,), after=(ToWound,)))

    class Bloodless(wargym.Scenario):
        def rules(self):
            return base_rules(without=[Allocation])

        def seats(self, settings):
            return [wargym.Seat("red", 0, 0)]

    with pytest.raises(wargym.UserError, match=r"requires core\.wound\.allocation"):
        load_ruleset(Bloodless, {})


def test_a_ruleset_may_declare_more_than_the_observation_shows():
    counters = [wargym.Counter(f"mine_{number}", "mine", 1.0) for number in range(30)]

    def set_up(self, game):
        for counter in counters:
            game.set_count(counter, 1)

    game = wargym.new_game("monster-mash", 1, house_rules=rule(counters=counters, set_up=set_up))
    plain = wargym.new_game("monster-mash", 1)
    seen, usual = (
        wargym.split_observation(g.view("troops_0").observation()) for g in (game, plain)
    )
    assert seen["counters"][-1] == 1
    assert (seen["entities"] == usual["entities"]).all()
    assert len(wargym.observation_names(game.rules)["counters"]) == 16


def test_each_thread_has_its_own_observer():
    rules, found = load_ruleset("monster-mash", {}), []
    thread = threading.Thread(target=lambda: found.append(rules.observer))
    thread.start()
    thread.join()
    assert rules.observer is rules.observer is not found[0]


def vandalise(view):
    for game in (view.sample(0), None):
        units = view.units + view.friends + view.enemies if game is None else game.units
        for unit in units:
            unit.marks["marked"] = 1
            unit.foes.append(0)
            unit.done = True
            for model in unit.models:
                model.put(1.0, 1.0)
                model.marks["marked"] = 1
            unit.models.clear()
        decision = view.decision if game is None else game.decision
        for option in decision.options:
            option.aim_x = option.x = 1.0
            if isinstance(option.data, list):
                option.data.clear()
        decision.options.reverse()
    view.enemies.clear()
    view.friends.clear()


def test_nothing_that_an_agent_does_to_its_view_changes_the_game():
    game, twin = (wargym.new_game("monster-mash", 2, max_turns=2) for _ in range(2))
    while game.decision is not None:
        view = game.view(game.decision.seat)
        vandalise(view)
        assert len(view.enemies) == len(twin.force(1 - view.team))
        assert (view.observation() == twin.view(view.seat).observation()).all()
        choice = game.steps % len(game.decision.options)
        game.apply(choice)
        twin.apply(choice)
    assert (game.outcome, game.fired) == (twin.outcome, twin.fired)
    assert not any(unit.marks.get("marked") for unit in game.units)


@pytest.mark.parametrize(("typed", "meant"), [("4+", 4), (" 3+ ", 3), (5, 5)])
def test_a_roll_may_be_typed_as_players_write_it(typed, meant):
    assert load_ruleset("zombies", {"zombie_save": typed}).settings["zombie_save"] == meant
