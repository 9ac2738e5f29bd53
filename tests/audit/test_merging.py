"""One flaw is one finding."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from wargym.api.loading import load_ruleset
from wargym_training.audit.confirm import tested
from wargym_training.audit.confirm.merging import merge_flaws, merge_twins
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.detectors.options import is_needed


def result(kind, side, subject=(), title="", p_value=0.0, lead_without=0.0, margin=2.0):
    claim = Claim(kind, side, title or f"{kind} {side}", None, lambda _: "So.", "", subject)
    evaluation = SimpleNamespace(
        margin=lambda errors=0.0: margin + errors,
        effect=SimpleNamespace(games=100),
        mean=lambda *_: lead_without,
    )
    return tested.TestedClaim(claim, evaluation, p_value)


def kinds(merged):
    return [[claim.kind for claim in (one.claim, *one.merged)] for one in merged]


@pytest.mark.parametrize(("blue_army", "side"), [("space-marines-750", "all"), ("orks-750", "red")])
def test_what_holds_for_both_colours_is_one_claim(blue_army, side):
    rules = load_ruleset("annihilation", {"blue_army": blue_army})
    twins = [result("dominant", s, ["run"], f"For the {s} side, run.") for s in rules.sides]
    other = result("dominant", "blue", ["charge"], "For the blue side, charge.")
    both, alone = merge_twins(rules, [*twins, other], -1.0)
    assert (both.claim.title, both.claim.side) == ("For either side, run.", side)
    assert alone == other


def test_a_twin_whose_figure_is_in_doubt_is_tested_for_itself():
    twins = [
        result("plan", side, title=f"The {side} side has a plan.", margin=margin)
        for side, margin in [("red", 2.0), ("blue", 0.5)]
    ]
    assert merge_twins(load_ruleset("annihilation", {}), twins, -1.0) == twins


def test_each_heros_special_move_is_one_claim():
    rules, tags = load_ruleset("last-stand", {}), ["special.stomp", "special.web", "upgrade.aim"]
    merged = merge_twins(rules, [result("dominant", "hero", [tag], tag) for tag in tags], -1.0)
    assert [(one.claim.title, one.also) for one in merged] == [
        ("special.stomp", ("special.web",)),
        ("upgrade.aim", ()),
    ]


@pytest.mark.parametrize(
    ("cause", "merged"),
    [
        (result("plan", "red"), [["plan", "lopsided"]]),
        (result("plan", "red", lead_without=0.4), [["plan"], ["lopsided"]]),
        (replace(result("plan", "red"), is_mutual=True), [["plan"], ["lopsided"]]),
        (result("plan", "blue"), [["plan"], ["lopsided"]]),
        (result("plan", "red", p_value=0.5), [["plan"], ["lopsided"]]),
        (result("dominant", "red", ["overwatch"]), [["dominant"], ["lopsided"]]),
    ],
)
def test_an_imbalance_is_folded_only_into_a_confirmed_exploit_that_makes_it(cause, merged):
    assert kinds(merge_flaws([cause, result("lopsided", "red")], False)) == merged


def test_an_imbalance_is_the_pairings_only_if_other_forces_remove_it():
    both = [result("matchup", "all"), result("lopsided", "red")]
    assert kinds(merge_flaws(both, True)) == [["matchup", "lopsided"]]
    assert kinds(merge_flaws(both, False)) == [["matchup"], ["lopsided"]]


def test_half_of_a_winning_combination_is_no_trap():
    plan = result("plan", "red", ["prime", "fire"])
    parts = [result("dominant", "red", ["fire"]), result("trap", "red", ["prime"])]
    other = result("trap", "red", ["trip"])
    assert kinds(merge_flaws([plan, *parts, other], False)) == [["plan", "dominant"], ["trap"]]


@pytest.mark.parametrize(
    ("side", "lead", "is_folded"),
    [("red", 0.4, True), ("blue", -0.4, True), ("blue", 0.4, False), ("red", 0.1, False)],
)
def test_routs_are_folded_into_a_plan_only_if_its_side_deals_them(side, lead, is_folded):
    routs = result("blowout", "all", lead_without=lead)
    routs = replace(routs, claim=replace(routs.claim, experiment=SimpleNamespace(side="red")))
    merged = [["plan", "blowout"]] if is_folded else [["plan"], ["blowout"]]
    assert kinds(merge_flaws([result("plan", side), routs], False)) == merged


@pytest.mark.parametrize(
    ("wins", "shares", "expected"),
    [
        ((0.5, 0.1), (0.5, 0.3), True),
        ((0.11, 0.06), (0.41, 0.11), True),
        ((0.47, 0.24), (0.56, 0.31), False),
        ((0.9, 0.2), (0.9, 0.2), False),
    ],
)
def test_an_option_that_only_keeps_a_side_in_the_game_is_no_flaw(wins, shares, expected):
    figures = {"wins": wins, "share": shares}
    evaluation = SimpleNamespace(mean=lambda metric, condition=0: figures[metric][condition])
    assert is_needed(evaluation) == expected
