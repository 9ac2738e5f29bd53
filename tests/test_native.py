"""How mypyc's C is bundled, and the headers that it is compiled with. See also `make sanitize`."""

import gc
import re
import sys
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wargym
from native.branches import hinted
from native.bundle import ALLOCATION, BUNDLES, MOST_INLINED_LINES, bundle_texts
from tests.playing import SCENARIOS, play_on
from wargym.core.decisions import Step
from wargym.core.declarations import Counter
from wargym.core.errors import EngineError
from wargym.core.geometry import Shape
from wargym.core.spatial.sight import look
from wargym.core.units import NO_MARKS, NO_MODEL, NOBODY
from wargym.core.view import View
from wargym.observe.layout import DAMAGE, ROW
from wargym.rules.movement.space import in_order

BRANCHES = """\
    double cpy_r_least;
    cpy_r_r0 = (uint64_t)cpy_r_at < (uint64_t)cpy_r_size;
    if (cpy_r_r0) goto CPyL1;
    cpy_r_r1 = cpy_r_count & 1;
    cpy_r_r2 = cpy_r_r1 != 0;
    if (!cpy_r_r2) goto CPyL1;
    cpy_r_r3 = cpy_r_gap < 2.0;
    if (!cpy_r_r3) goto CPyL2;
    cpy_r_least = cpy_r_gap;
    goto CPyL3;
CPyL2: ;
    cpy_r_least = 2.0;
CPyL3: ;
"""
TRUNCATION = """\
    cpy_r_r4 = CPyTagged_FromFloat(cpy_r_x);
    if (unlikely(cpy_r_r4 == CPY_INT_TAG)) {
        goto CPyL9;
    }
    cpy_r_r5 = cpy_r_r4 & 1;
    cpy_r_r6 = cpy_r_r5 == 0;
    if (!cpy_r_r6) goto CPyL4;
    cpy_r_r7 = (Py_ssize_t)cpy_r_r4 >> 1;
    CPyTagged_DECREF(cpy_r_r4);
    cpy_r_r8 = cpy_r_r7;
    goto CPyL5;
"""
SHORT_CUT = "    if (likely(is_modest(cpy_r_x))) { cpy_r_r8 = (int64_t)cpy_r_x; goto CPyL5; }\n"
CHOICE = "    cpy_r_least = fast_min(cpy_r_gap, 2.0);\n    goto CPyL3;\n"


def module(name):
    short, long = "    return 1;\n", "    check();\n" * MOST_INLINED_LINES + BRANCHES
    long += TRUNCATION
    long += "".join(f"    {call};\n" for call in ALLOCATION)
    return (
        f"char CPyDef_{name}___short(PyObject *cpy_r_unit) {{\n{short}}}\n"
        f"char CPyDef_{name}___long(void) {{\n{long}}}\n"
        f"PyObject *CPyPy_{name}___short(PyObject *self) {{\n{short}}}\n"
        f"static bool\nCPyDef_{name}___Rule_trait_vtable_setup(void)\n{{\n{short}}}\n"
    )


def test_bundling_marks_functions_and_takes_out_no_statement():
    others = {f"__native_wargym___scenarios___{at}.c": module(at) for at in range(1, BUNDLES)}
    texts = bundle_texts(others | {"__native_wargym___core___units.c": module(0)})
    assert len(texts) == BUNDLES
    for number, text in enumerate(texts):
        bare = text.replace(SHORT_CUT, "")
        bare = re.sub(r"inline |UNOPTIMISED |RUN_ONCE |\((?:un)?likely(\(!?\w+\))\)", r"\1", bare)
        for usual, spare in ALLOCATION.items():
            assert usual not in bare
            bare = bare.replace(spare, usual)
        assert bare.replace(CHOICE, "") == module(number)
        starts = re.findall(r"^(?!CPy)\w+", text, re.M)
        assert starts == ["inline", "char", "UNOPTIMISED", "RUN_ONCE"]


def test_an_index_is_expected_to_be_in_range_and_an_integer_to_be_short():
    assert "if (likely(cpy_r_r0))" in hinted(BRANCHES)
    assert "if (likely(!cpy_r_r2))" in hinted(BRANCHES)
    assert "if (unlikely(cpy_r_r2))" in hinted(BRANCHES.replace("!cpy_r_r2", "cpy_r_r2"))


@pytest.mark.parametrize(
    "edit",
    [
        ("double cpy_r_least", "int64_t cpy_r_least"),
        ("cpy_r_least = 2.0", "cpy_r_least = 3.0"),
        ("cpy_r_gap < 2.0", "cpy_r_gap <= 2.0"),
        ("    goto CPyL3;", "    check();\n    goto CPyL3;"),
        ("(!cpy_r_r3) goto CPyL2", "(!cpy_r_r3) goto CPyL9"),
    ],
)
def test_only_the_lesser_or_greater_of_two_floats_loses_its_branch(edit):
    assert CHOICE in hinted(BRANCHES)
    assert "fast_m" not in hinted(BRANCHES.replace(*edit))


def test_the_code_for_an_error_may_stand_within_the_choice_of_a_float():
    far = "if (cpy_r_r3) {\n        goto CPyL7;\n    } else\n        goto CPyL2;\n"
    far += "CPyL6: ;\n    check();\nCPyL7: ;\n"
    assert CHOICE in hinted(BRANCHES.replace("if (!cpy_r_r3) goto CPyL2;\n", far))


def test_only_a_float_that_becomes_a_native_integer_takes_the_short_cut():
    assert hinted(TRUNCATION).startswith(SHORT_CUT)
    assert "is_modest" not in hinted(TRUNCATION.replace("r8 = cpy_r_r7", "r8 = cpy_r_r7 + 1"))


def test_an_error_in_a_function_of_numbers_reaches_its_caller_and_no_number_passes_for_one():
    game = wargym.new_game("monster-mash", 0)
    with pytest.raises(wargym.UserError, match="counter 'stray' is in no rule's"):
        game.count(Counter("stray", "nothing"))  # whose slot is a native integer
    with pytest.raises(ZeroDivisionError):
        look(game.table, 1.0, 1.0, 0.0, 1.0, 2.0, 2.0, 0.0, 0.5, 0.0)  # a body of no height
    assert Shape(0.0, 0.0, 1.0, 1.0).world(-113.0, 0.0) == (-113.0, 0.0)


@pytest.mark.parametrize(
    "edit",
    [
        *[(") {\n    return", ")\n{\n    return"), ("uint64_t", "size_t"), (" & 1", " % 2")],
        *[("tp_free", "free"), (">> 1", "/ 2")],
    ],
)
def test_c_in_an_unknown_style_fails_the_build(edit):
    with pytest.raises(RuntimeError, match="no longer writes"):
        bundle_texts({"__native_wargym___core___units.c": module("units").replace(*edit)})


def test_help_has_the_docstrings_of_compiled_code():
    view = wargym.new_game("monster-mash", 0).view("monster_0")
    assert "A seat's window on a game" in View.__doc__
    assert "as a `wargym.Board`" in View.board.__doc__
    assert "numbered options" in view.describe.__doc__


@pytest.mark.parametrize("link", [lambda step: step, lambda step: [step]])
def test_deeply_nested_steps_are_all_freed(link):
    data = set()
    innermost = weakref.ref(data)
    for _ in range(200_000):
        data = link(Step(0, "nested", -1, 0, data))
    del data
    assert innermost() is None


def test_deeply_nested_lists_in_a_step_are_all_freed():
    data = set()
    innermost = weakref.ref(data)
    for _ in range(200_000):
        data = [data]
    step = Step(0, "nested", -1, 0, data)
    del data, step
    assert innermost() is None


def test_a_game_that_is_played_while_a_list_is_freed_is_like_any_other():
    digests = []

    class Player:
        def __del__(self):
            digests.append(play_on(wargym.new_game("zombies", 0), 0, 30))

    Step(0, "last", -1, 0, [Player(), [Player()], Player()])
    assert digests == [play_on(wargym.new_game("zombies", 0), 0, 30)] * 3


def test_the_garbage_collector_sees_the_lists_that_a_game_makes():
    game = wargym.new_game("monster-mash", 0)
    play_on(game, 0, 30)
    twin = game.clone()
    assert all(gc.is_tracked(unit.models) for unit in twin.units)


def test_a_trait_is_found_only_in_the_set_that_a_unit_has_now():
    unit = wargym.new_game("monster-mash", 0).units[0]
    for number in range(5000):  # freed sets and words leave their addresses to the next
        unit.traits = frozenset([f"trait-{number % 3}"])
        assert [unit.has(f"trait-{one}") for one in range(3)] == [
            one == number % 3 for one in range(3)
        ]


@pytest.mark.parametrize("beyond", [0, 1, 10**9, 2**70])
def test_an_index_past_the_end_of_a_list_is_refused(beyond):
    game = wargym.new_game("monster-mash", 0)
    assert game.unit(len(game.units) - 1) is game.units[-1]
    with pytest.raises((IndexError, OverflowError)):
        game.unit(len(game.units) + beyond)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="it counts no references to constants")
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_games_leave_no_reference_or_block_behind(scenario):
    def after_games():
        for seed in range(2):
            play_on(wargym.new_game(scenario, seed), seed, 200)
        gc.collect()
        return [sys.getrefcount(shared) for shared in (NOBODY, NO_MODEL, NO_MARKS)]

    before, blocks = after_games() and after_games(), sys.getallocatedblocks()
    assert after_games() == before
    assert sys.getallocatedblocks() - blocks < 300  # Python keeps some spare


@settings(max_examples=60, derandomize=True)
@given(st.integers(0, 200), st.integers(1, 50))
def test_keys_are_ranked_as_a_stable_sort_would(count, spread):
    keys = np.random.default_rng(count).integers(spread, size=count).astype(float).tolist()
    assert in_order(keys) == sorted(range(count), key=keys.__getitem__)


def test_what_would_overrun_or_spoil_an_observation_is_refused():
    with pytest.raises(wargym.UserError, match="scale other than 0"):
        Counter("flat", "nothing", 0.0)
    game = wargym.new_game("monster-mash", 0)
    game.decision.options.extend(game.decision.options * 64)
    with pytest.raises(EngineError, match="past 64 options"):
        game.view(game.decision.seat).observation()


def test_kept_rows_are_those_that_would_be_worked_out_afresh():
    game = wargym.new_game("seize-ground", 0)
    views = [View(game, seat) for seat in range(2)]
    for number in range(120):
        view = views[game.decision.seat_index]
        count = len(game.decision.options)
        if number % 2:
            view.numbers()
        else:
            view.rows(1 << DAMAGE)
        kept = np.array(list(view.rows())[: count * ROW], np.float32).reshape(count, ROW)
        assert np.array_equal(kept, view.features())
        view.rows()
        game.apply(number % count)
