import pytest

from tests.scenarios.mission.field import BLUE, CENTRE, KILLS, RED, Field
from tests.table import row
from wargym.rules.missions import prospects
from wargym.rules.missions.goals import holder_of_goal
from wargym.rules.units.characters import join
from wargym.rules.vehicles.transport import embark

HELD = '[[score]]\nname = "held"\nfor_each = "marker-held"\n'
END = "end-of-game-turn"


def score(lines):
    return f'[[score]]\nname = "s"\n{lines}\n'


@pytest.mark.rule("mission.score.held", "mission.markers.markers")
@pytest.mark.parametrize(
    ("slot", "x", "enemy_x", "points"),
    [
        ("troops", 40.2, 10, 1),
        ("troops", 40.4, 10, 0),
        ("elites", 38, 10, 0),
        ("troops", 38, 32, 0),
    ],
)
def test_a_marker_is_held_by_troops_within_3_of_its_rim_with_no_enemy_near(
    slot, x, enemy_x, points
):
    field = Field(CENTRE + HELD).call("before-zones")
    field.squad(RED, (x, 24), slot=slot)
    field.squad(BLUE, (enemy_x, 24), slot="elites")
    assert field.end().points == {"red_0": points, "blue_0": 0}


def test_passengers_hold_from_their_transport_and_the_fleeing_do_nothing():
    field = Field(CENTRE + HELD).call("before-zones")
    embark(field.game, field.squad(RED), field.add(RED, "rhino", (40, 24)))
    field.squad(BLUE, (33, 24)).falling_back = True
    assert field.end().winners == ["red_0"]


@pytest.mark.rule("mission.score.s")
def test_a_score_can_pay_the_number_of_each_turn_in_a_range_up_to_a_limit():
    lines = f'for_each = "marker-held"\npoints = "turn"\nwhen = "{END}"\nfrom_turn = 2\nlimit = 8'
    field = Field(CENTRE + score(lines)).call("before-zones")
    field.squad(BLUE, (36, 24))
    assert [field.call(END, turn=turn).points("s")[1] for turn in range(1, 5)] == [0, 2, 5, 8]


def test_a_streak_starts_again_when_it_is_broken_and_may_pay_only_once():
    lines = f'if = {{ any = "marker-held" }}\nwhen = "{END}"\nin_a_row = 2\nonce = true'
    field = Field(CENTRE + score(lines)).call("before-zones")
    unit, totals = field.squad(RED, (36, 24)), []
    for x in (36, 10, 36, 36, 36):
        field.put(unit, (x, 24))
        totals.append(field.call(END).points("s")[0])
    assert totals == [0, 0, 0, 1, 1]


def test_kill_points_are_weighted_and_the_fleeing_and_reserves_count_only_at_the_end():
    field = Field(
        score('for_each = "enemy-unit-destroyed"\npoints = { hq = 3, troops = 0, other = 2 }')
    )
    field.squad(RED, (5, 5))
    boss, mob = field.squad(BLUE, (9, 9), slot="hq"), field.squad(BLUE, (20, 9))
    field.squad(BLUE, (30, 9), slot="elites").falling_back = True
    field.squad(BLUE, slot="fast-attack")
    field.begin()
    field.kill(boss)
    field.kill(mob)
    assert field.points("s") == (3, 0)
    assert field.end().points["red_0"] == 7


@pytest.mark.parametrize(("tie", "level"), [('tie = "shared"', 3), ("tie = 1", 1), ("", 0)])
@pytest.mark.parametrize("blue_y", [6, 24])
def test_a_tier_goes_to_whoever_has_most_and_a_tie_is_as_the_file_says(tie, level, blue_y):
    field = Field(score(f'most = "own-unit"\nwhere = "enemy-zone"\npoints = 5\n{tie}'))
    field.squad(RED, (10, 40))
    field.squad(BLUE, (10, blue_y))
    field.end()
    assert field.points("s") == ((level, level) if blue_y == 6 else (5, 0))


@pytest.mark.parametrize(("wholly", "quarters"), [("false", 2), ("true", 1)])
def test_a_unit_claims_one_quarter_and_any_enemy_model_contests(wholly, quarters):
    field = Field(score(f'for_each = "quarter-held"\nwholly = {wholly}'))
    field.squad(RED, *row(33, 5, 4))  # mostly in the north-west
    field.squad(RED, (10, 40))
    field.squad(RED, (60, 40))
    field.squad(BLUE, (60, 22), (60, 23.8), slot="hq")
    assert field.end().points["red_0"] == quarters


def test_victory_points_are_the_cost_of_the_lost_and_half_that_of_the_crippled():
    field = Field(score('for_each = "victory-point"'))
    field.squad(RED, (5, 5))
    lost, crippled, halved = (field.squad(BLUE, *row(10, y, 4)) for y in (20, 25, 30))
    cost = 4 * lost.lead.profile.points
    field.begin()
    field.kill(lost)
    crippled.models, halved.models = crippled.models[:1], halved.models[:2]
    assert field.end().points["red_0"] == cost + cost // 2


def test_a_joined_character_gets_the_credit_for_its_own_kills():
    field = Field(score('for_each = "enemy-model-killed"\nby = ["character"]'))
    squad = field.squad(RED, (20, 20))
    hero = field.add(RED, squad.lead.profile.gaining("independent"), (21.5, 20))
    join(field.game, hero, squad)
    mob = field.squad(BLUE, *row(20, 40, 9), name="ork-boy")
    field.begin()
    field.shoot(squad, mob, dice=[6, 6, 6, 6])  # one shot each, which kills
    field.end()
    assert (len(mob.models), field.points("s")) == (7, (1, 0))


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ('all = "enemy-unit-destroyed", units = ["hq"]', False),
        ('all = "enemy-unit-destroyed", units = ["elites"]', True),
        ('count = "enemy-unit-destroyed", percent = 33', True),
        ('count = "enemy-unit-destroyed", percent = 34', False),
        ('any = "enemy-unit-destroyed", units = ["hq", "dearest"]', True),
        ('any = "enemy-unit-destroyed", units = ["hq", "cheapest"]', False),
        ('any = "enemy-unit-destroyed", units = ["single-model"]', False),
        ('count = "enemy-model", at_least = 2, at_most = 2', True),
        ('no = "enemy-unit", units = ["non-hq", "vehicles"]', True),
        ('most = "enemy-unit-destroyed", at_least = 2', False),
        ('any = "enemy-unit", where = "no-mans-land"', False),
        ('any = "enemy-unit", where = "south-edge", within = 8', True),
    ],
)
def test_conditions(condition, holds):
    field = Field(score(f"if = {{ {condition} }}"))
    field.squad(RED, (5, 5))
    field.squad(BLUE, (10, 40), slot="hq")
    field.squad(BLUE, (20, 40))
    dear = field.squad(BLUE, *row(30, 40, 2), slot="hq")
    field.begin()
    field.kill(dear)
    field.end()
    assert field.points("s")[0] == holds


def outcome_of(victory, red, blue):
    field = Field(KILLS + score('for_each = "own-unit"') + victory)
    for team, count in enumerate((red, blue)):
        for index in range(count):
            field.squad(team, (5 + 2 * index, 5 + 30 * team))
    return field.end()


@pytest.mark.rule("mission.victory.victory", "core.mission.referee")
@pytest.mark.parametrize(
    ("margins", "red", "blue", "ending"),
    [
        ("lead = { minor = 2, major = 4 }", 2, 1, "draw"),
        ("lead = { minor = 2, major = 4 }", 4, 1, "minor"),
        ("lead = { minor = 2, major = 4 }", 5, 1, "major"),
        ("ratio = { minor = 1.5, major = 2 }", 4, 3, "draw"),
        ("ratio = { minor = 1.5, major = 2 }", 3, 2, "minor"),
        ("ratio = { minor = 1.5, major = 2 }", 1, 0, "major"),
    ],
)
def test_margins_name_the_result_and_the_reward_stays_one(margins, red, blue, ending):
    outcome = outcome_of(f'[victory]\nmost = "s"\n{margins}', red, blue)
    assert (outcome.ending, outcome.scores["red_0"]) == (ending, ending != "draw")


def test_tests_are_tried_in_order_and_a_side_may_take_what_is_undecided():
    tests = '[[victory]]\nmost = "kills"\n[[victory]]\nmost = "s"\n[[victory]]\nside = "blue"'
    assert outcome_of(tests, 2, 1).winners == ["red_0"]
    assert outcome_of(tests, 1, 1).winners == ["blue_0"]


def test_sudden_death_ends_the_game_at_its_moment():
    field = Field(f'{CENTRE}[victory]\nwhen = "{END}"\nif = {{ all = "marker-held" }}')
    assert not field.call(END).game.over
    field.call("before-zones").squad(BLUE, (36, 24))
    outcome = field.call(END).game.outcome
    assert (outcome.winners, outcome.ending) == (["blue_0"], "sudden death")


@pytest.mark.rule("core.mission.wipe-out")
@pytest.mark.parametrize(
    ("rule", "ending"), [("loses", "wipe-out"), ("ends-game", "on points"), ("plays-on", None)]
)
def test_a_wipe_out(rule, ending):
    field = Field(KILLS + score('for_each = "own-unit"'), wipe_out=rule)
    field.squad(RED, (5, 5))
    field.kill(field.squad(BLUE, (9, 9)))
    outcome = field.game.outcome
    assert (outcome and (outcome.ending, outcome.points["red_0"])) == (ending and (ending, 2))


@pytest.mark.rule("core.mission.game-length")
def test_the_last_turn_is_scored_before_the_battle_ends():
    field = Field(f"turns = 2\n{CENTRE}{HELD}when = '{END}'").call("before-zones")
    field.squad(RED, (36, 24))
    field.squad(BLUE, (5, 45))
    field.start_turn(RED)
    field.pass_on()
    assert (field.game.turn, field.game.outcome.points["red_0"]) == (2, 2)


def test_prospects_say_what_pays_where_and_for_whom():
    rising = f'{HELD}when = "{END}"\npoints = "turn"\n'
    field = Field(f"turns = 4\n{CENTRE}{rising}{KILLS}points = 2").call("before-zones")
    holder, boss = field.squad(RED, (36, 24)), field.squad(BLUE, (5, 45), slot="hq")
    field.game.turn = 3
    seen = prospects(field.game.view("blue_0"))
    (goal,) = seen.goals
    assert (goal.pays, goal.denies, goal.every_turn) == (7, 7, True)
    assert holder_of_goal(field.game, goal) == RED
    assert (goal.claimants, goal.contesters) == ([holder.id], [holder.id, boss.id])
    assert (seen.kill_worth, seen.life_worth, seen.turns_left) == ([2, 0], [0, 2], 2)
    assert field.game.rules.scenario.objective(field.game, boss).x == 36


def test_the_turns_left_follow_the_odds_of_playing_on():
    seen = prospects(Field(KILLS).game.view("red_0"))
    assert (seen.least_turns_left, seen.most_turns_left) == (5, 7)
    assert seen.turns_left == pytest.approx(5 + 4 / 6 + 4 / 6 * 3 / 6)


def test_zones_may_be_turned_and_may_share_a_name():
    zone = '[[zone]]\nname = "{}"\nat = [{}, 24]\nsize = [20, 2]\nangle = 45\ngroup = "fords"\n'
    fords = zone.format("a", 20) + zone.format("b", 50)
    field = Field(fords + score('for_each = "zone-held"\nwhere = "fords"'))
    field.squad(RED, (25, 29))
    field.squad(RED, (45, 19))
    field.squad(BLUE, (55, 24))
    assert field.end().points["red_0"] == 2


def test_points_with_no_score_named_are_the_total():
    lead = '[[score]]\nname = "lead"\nif = { count = "own-point", at_least = 2 }\npoints = 10\n'
    field = Field(lead + KILLS + score('for_each = "own-unit"'))
    field.squad(RED, (5, 5))
    field.squad(BLUE, (5, 45))
    field.squad(BLUE)
    field.end()
    assert field.points("lead") == (10, 0)
