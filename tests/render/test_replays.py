"""What a replay keeps, what it hides from a seat, and the pictures that are made of it."""

import io
import json
from types import SimpleNamespace

import msgspec
import pytest
from PIL import Image, ImageColor

import wargym
from tests.table import Table, dummy, soldier
from tests.watching import SAMPLES, scored_game, watched
from wargym import Counter, Rule, UserError
from wargym.core.units import DEPARTED
from wargym.data.library import weapon
from wargym.render.canvas import Canvas
from wargym.render.gif import MOST_FRAMES, gif_bytes
from wargym.render.moments import action_starts, moment_of
from wargym.render.options import scores_of
from wargym.render.picture import draw_replay, draw_scene
from wargym.render.scene import scene_of
from wargym.render.secrecy import as_seen_by
from wargym.render.terrain_art import COLOURS
from wargym_agents.scripted.tacticians.containment import ContainmentTactician
from wargym_training.cli.main import app

ARROW = 1


def traces(table):
    return [trace for entry in wargym.replay_of(table.game).events for trace in entry.traces]


def test_a_shot_is_drawn_from_its_firer_to_the_nearest_of_its_target():
    table = Table()
    firer = table.add(0, soldier("bolt pistol"), (20, 10))
    table.shoot(firer, table.add(1, dummy(), (22, 18), (21, 16)), [1])
    assert traces(table) == [("shot", 20, 10, 21, 16, 0)]


def test_a_blast_is_drawn_where_it_lands():
    table = Table()
    firer = table.add(0, soldier(weapon("autocannon").changed(shots=1, traits=["blast"])), (20, 10))
    # It drifts east by 5 + 4 - BS 4.
    table.shoot(firer, table.add(1, dummy(), (20, 30)), [ARROW, 0, 5, 4])
    assert traces(table) == [("shot", 20, 10, 25, 30, 0), ("blast", 25, 30, 25, 30, 1.5)]


def test_a_flame_is_as_long_as_the_template():
    table = Table()
    firer = table.add(0, soldier("flamer"), (20, 10))
    table.shoot(firer, table.add(1, dummy(), (20, 16)), [1])
    [(sort, _, y, to_x, to_y, radius)] = traces(table)
    assert (sort, to_x, to_y + radius - y) == ("flame", 20, pytest.approx(8.25, abs=0.02))


def test_the_slain_are_told_from_those_that_leave():
    table = Table()
    firer = table.add(0, soldier("bolt pistol"), (20, 10))
    victim, leaver = table.add(1, soldier(), (20, 16)), table.add(1, soldier(), (40, 40))
    ids = victim.lead.id, leaver.lead.id
    table.shoot(firer, victim, [6, 6])
    table.game.set_status(leaver, DEPARTED)
    table.game.log(table.game.rule("core.move.basic"), leaver, "leaves")
    events = wargym.replay_of(table.game).events
    assert [id for entry in events for id in entry.removed] == list(ids)
    assert [id for entry in events for id in entry.slain] == [ids[0]]


def test_a_playbooks_scores_are_kept_and_a_bot_has_none():
    choices = [entry for entry in scored_game().events if entry.seat]
    moves = [e for e in choices if any(offer.tag == "move.short" for offer in e.offers)]
    assert len(moves) > 10
    for entry in moves:
        assert [offer.score for offer in entry.offers] == [
            float(offer.tag == "move.short") for offer in entry.offers
        ]
        assert (entry.offers[entry.chosen].label, entry.tag) == (entry.text, "move.short")
    assert all(entry.tag and not entry.offers for entry in choices if entry.seat == "monster_0")


def test_a_users_scores_are_read_but_not_another_method_of_that_name():
    view = wargym.new_game("containment", 0).view("red_0")
    assert scores_of(SimpleNamespace(owner=SimpleNamespace(scores=lambda view: [2.0])), view) == [2]
    assert scores_of(SimpleNamespace(scores=lambda view, unit: [2.0]), view) == []
    assert scores_of(ContainmentTactician(), view) == []


def test_a_moment_is_found_by_rule_tag_or_counter():
    replay = scored_game()
    events = replay.events
    assert events[moment_of(replay) - 1].phase == "set-up" != events[moment_of(replay)].phase
    assert events[moment_of(replay, ["core.shoot.to-hit"])].rule == "core.shoot.to-hit"
    assert "monster_wounds" in events[moment_of(replay, ["monster_wounds"])].counters
    late = events[moment_of(replay, ["move.short"], "troops", turn=2)]
    assert (late.seat, late.tag, late.turn) == ("troops_0", "move.short", 2)
    assert moment_of(replay, ["nothing of the kind"]) == moment_of(replay)


def test_every_choice_starts_an_action():
    events = watched("zombies")[0].events
    starts = action_starts(events)
    assert {at for at, entry in enumerate(events) if entry.seat} < set(starts)
    assert starts == sorted(set(starts))


class Plot(Rule):
    """The monster has a secret number, and whispers as it shoves a trooper."""

    id = "house.plot"
    text = "A plot."
    counters = (Counter("plot", "the plot", seen_by="monster"),)

    def begin(self, game):
        game.set_count(self.counters[0], 4242)
        game.force(1)[0].lead.put(1.25, 1.25)
        game.log(self, game.units[0], "whispers")
        game.events[-1].known_to = 0


def test_a_seat_is_not_shown_secrets_but_sees_what_they_do_to_the_table():
    game = wargym.new_game("monster-mash", 1, record=True, house_rules=[Plot])
    while game.turn < 2:
        game.apply(0)
    replay = wargym.replay_of(game)
    monster, troops = (as_seen_by(replay, seat) for seat in game.seats)
    for secret in ("4242", "whispers"):
        assert secret in msgspec.json.encode(monster).decode()
        assert secret not in msgspec.json.encode(troops).decode()
    assert (troops.seed, troops.choices) == (None, [])
    assert any(state[2:4] == (1.25, 1.25) for entry in troops.events for state in entry.models)


def test_a_seat_is_not_shown_how_the_other_scored_its_options():
    replay = scored_game()
    assert any(entry.offers for entry in as_seen_by(replay, "troops_0").events)
    assert not any(entry.offers for entry in as_seen_by(replay, "monster_0").events)


def test_a_replay_comes_back_from_its_file_as_it_was(tmp_path):
    replay = scored_game()
    replay.save(tmp_path / "game.json")
    assert wargym.load_replay(tmp_path / "game.json") == replay


@pytest.mark.parametrize(
    "damage",
    [
        {"models": [[10**6, 0, 1, 1, 0, 1, ""]]},
        {"profiles": {"0": 10**6}},
        {"unit": 10**6},
        {"team": 2},
        {"chosen": 70},
        {"traces": [["blast", 0, 0, 0, 0, 1e9]]},
        {"scenery": {"width": 0, "depth": 1e9, "pieces": [], "zones": []}},
    ],
)
def test_a_damaged_replay_is_refused(tmp_path, damage):
    document = json.loads((SAMPLES / "replay-v1.json").read_text())
    document["events"][3] |= damage
    (tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(UserError, match=r"bad\.json"):
        wargym.load_replay(tmp_path / "bad.json")


def colour_at(image, inches, x, y):
    scale = (image.width - 20) / inches
    return image.convert("RGB").getpixel((int(10 + x * scale), int(10 + y * scale)))


def test_a_picture_is_to_scale_and_its_teams_differ_in_grey():
    table = Table()
    table.add(0, soldier(base=50.8), (10, 30))
    table.add(1, soldier(base=50.8), (40, 10))
    image = draw_scene(scene_of(table.game), 980)
    wanted = {
        "team0": (10.9, 30.2),
        "ground": (11.1, 30.2),
        "hollow": (40, 10),
        "team1": (40.9, 10),
    }
    for name, place in wanted.items():
        assert colour_at(image, 48, *place) == ImageColor.getrgb(COLOURS[name])
    solid, ring = (colour_at(image.convert("L"), 48, *at)[0] for at in [(10, 30), (40, 10)])
    assert solid > 3 * ring


def test_pictures_and_gifs_name_their_zones(monkeypatch):
    replay, written = watched("everywhere")[0], []
    monkeypatch.setattr(Canvas, "write", lambda self, place, text, *_: written.append(text) or 0.0)
    start = moment_of(replay)
    for draw in (draw_replay, lambda game: gif_bytes(game, start, start + 5, 200)):
        written.clear()
        draw(replay)
        assert {"Outpost", "Bunker", "Safe edge"} <= set(written)


def test_a_forecast_is_of_the_position_before_a_choice_and_a_seat_keeps_only_its_own(tmp_path):
    game, turns = wargym.new_game("monster-mash", 1, record=True, max_turns=2), []
    while game.decision:
        turns.append(game.turn)
        game.apply(0)
    wargym.replay_of(game, value=lambda view: view.turn + view.team / 2).save(tmp_path / "a.json")
    replay = wargym.load_replay(tmp_path / "a.json")
    for kept, wanted in [
        (replay, [{"monster_0": turn, "troops_0": turn + 0.5} for turn in turns]),
        (as_seen_by(replay, "monster_0"), [{"monster_0": turn} for turn in turns]),
    ]:
        assert [event.forecast for event in kept.events if event.seat] == wanted


def test_a_gif_moves_and_ends_where_the_game_did():
    replay, truth = watched("monster-mash")
    last = len(replay.events) - 1
    film = Image.open(io.BytesIO(gif_bytes(replay, moment_of(replay), last, 300)))
    assert 20 < film.n_frames <= MOST_FRAMES + 1
    inches = replay.events[0].scenery.width
    [(_, x, y, radius)] = [place for place in truth[last] if place[0] == 0]
    on_the_monster = (inches, x, y + 0.8 * radius)
    assert colour_at(film, *on_the_monster) != ImageColor.getrgb(COLOURS["team0"])
    film.seek(film.n_frames - 1)
    assert colour_at(film, *on_the_monster) == ImageColor.getrgb(COLOURS["team0"])


def replay_command(file, out, *flags, **options):
    words = [f"--{name}={value}" for name, value in options.items()]
    app(["replay", str(file), "--out", str(out), *flags, *words], standalone_mode=False)


def test_the_command_writes_each_form_and_never_over_the_replay(tmp_path):
    file = tmp_path / "my game.json"
    watched("everywhere")[0].save(file)
    replay_command(file, tmp_path / "game.html", at=-1)
    assert "wargym play --from &#39;" in (tmp_path / "game.html").read_text()
    replay_command(file, tmp_path / "part.gif", at=300, until=400, width=240)
    assert Image.open(tmp_path / "part.gif").n_frames > 1
    replay_command(file, tmp_path / "one.png", at=300, width=240)
    assert Image.open(tmp_path / "one.png").width == 240
    for seat, knows in [("attacker_0", True), ("defender_0", False)]:
        replay_command(file, tmp_path / "log.txt", "--overwrite", seat=seat)
        assert ("secretly" in (tmp_path / "log.txt").read_text()) == knows
    for words, name, options in [
        ("overwrite", file.name, {"seat": "defender_0"}),
        ("another --at", "one.png", {"at": 301, "width": 240}),
        ("Did you mean '.html'", "game.htm", {}),
        ("moments 0 to", "game.gif", {"at": 10**6}),
        ("end earlier", "game.gif", {"at": 9, "until": 3}),
        ("200 to 2000", "game.gif", {"width": 10**5}),
        ("Did you mean 'defender_0'", "game.gif", {"seat": "defender"}),
    ]:
        with pytest.raises(UserError, match=words):
            replay_command(file, tmp_path / name, **options)
    assert wargym.load_replay(file).seed == 3
