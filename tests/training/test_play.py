"""A person's game: the session, the server's guards, and the command."""

import json
import shlex
import socket
import urllib.request

import msgspec
import pytest

import wargym
from tests.playing import SCENARIOS
from tests.watching import DUEL, SAMPLES, places, play_until, serving, session_of, watched
from wargym import UserError
from wargym.api.plugins import Source
from wargym.scenarios.everywhere.secrets import squad_behind
from wargym_agents.pretrained import Critic
from wargym_training.cli.main import app
from wargym_training.play.lobby import Lobby
from wargym_training.play.server import make_app, open_server
from wargym_training.play.takeover import bots_of, choices_until, rules_of

HERE = "http://127.0.0.1:8000"
TOKEN = "a-token"


def order(client, session, action, value=0, **more):
    body = {"version": session.version, "value": value}
    return client.post(f"/{TOKEN}/{action}", json=body, base_url=HERE, **more)


def test_undo_takes_back_a_choice_and_the_answer_to_it(tmp_path):
    session = play_until(session_of("monster-mash", "monster_0", tmp_path), "move", 2)
    before = places(session.game), session.state()["replay"]
    session.choose(1)
    after = places(session.game)
    session.finish_phase()
    session.undo()
    assert places(session.game) == after != before[0]
    session.undo()
    assert (places(session.game), session.state()["replay"]) == before


def test_the_bot_finishes_one_phase_and_no_more(tmp_path):
    session = play_until(session_of("monster-mash", "troops_0", tmp_path), "move", 2)
    made = len(session.choices)
    session.finish_phase()
    assert len(session.choices) > made + 1
    assert (session.game.turn, session.game.phase) == (2, "shooting")


def test_a_person_who_follows_every_hint_plays_the_bots_own_game(tmp_path):
    session = session_of("monster-mash", "troops_0", tmp_path)
    while not session.game.over:
        session.choose(session.hint()["index"])
    saved = wargym.load_replay(tmp_path / "game.json")
    assert saved.choices == watched("monster-mash")[0].choices
    assert saved.agents == {"monster_0": "tactician", "troops_0": "a person"}


def test_playing_on_from_a_moment_counts_only_the_events_that_were_shown(tmp_path):
    session = play_until(session_of("everywhere", "defender_0", tmp_path), "move", 2)
    shown = session.state()["replay"]["events"]
    assert len(shown) < len(session.game.events)
    at = max(at for at, entry in enumerate(shown) if entry.seat == "defender_0")
    session.rewind(at - 1)
    assert session.state()["replay"]["events"][:-1] == shown[:at]


def test_an_agent_that_fails_loses_nothing_and_tells_the_browser_nothing(tmp_path, capsys):
    (tmp_path / "bot.py").write_text("def bot(view):\n    raise KeyError('my secret plan')\n")
    session = session_of(DUEL, "knight_0", tmp_path, f"{tmp_path / 'bot.py'}:bot", seed=1)
    if session.state()["question"]:
        session.choose(0)
    state = msgspec.json.encode(session.state()).decode()
    assert "rogue_0 failed" in state
    assert "secret plan" not in state
    assert "secret plan" in capsys.readouterr().err
    session.save()
    assert wargym.load_replay(tmp_path / "game.json").choices == session.choices


class Slip(wargym.Rule):
    id = "house.slip"
    text = "It fails as the second turn begins."

    def turn_started(self, game):
        assert game.turn < 2


def test_a_rule_that_fails_can_be_undone_and_the_game_saved(tmp_path):
    session = session_of(DUEL, "knight_0", tmp_path, "passive", house=[Slip])
    session.choose(0)
    state = session.state()
    assert (state["error"][:13], state["undoable"]) == ("A rule failed", True)
    session.save()
    assert wargym.load_replay(tmp_path / "game.json").choices == session.choices
    session.undo()
    assert (session.error, session.game.decision.seat) == ("", "knight_0")


def test_the_defenders_browser_cannot_tell_two_deals_apart(tmp_path):
    """Two games differ in seed and in what each blip is, and in nothing that is public."""
    twins = [session_of("everywhere", "defender_0", tmp_path, "passive") for _ in range(2)]
    twins[1].game.dice.neutral += 1000
    twins[1].game.seed = twins[1].seed = 987654321
    clients = [make_app(session, TOKEN).test_client() for session in twins]
    compared = 0
    while twins[0].game.turn < 3:
        answers = [
            [order(client, session, action).data for action in ("hint", "finish")]
            for client, session in zip(clients, twins, strict=True)
        ]
        assert answers[0] == answers[1]
        assert len({Critic().value(twin.game.view("defender_0")) for twin in twins}) == 1
        deals = [[squad_behind(s.game, unit).id for unit in s.game.units] for s in twins]
        compared += deals[0] != deals[1]
    assert compared >= 2
    hidden = [unit for unit in twins[0].game.units if unit.team == 0 and not unit.has("blip")]
    known = json.loads(answers[0][1])["replay"]
    named = {entry.get("unit") for entry in known["events"]}
    assert all(unit.id in named or str(unit.id) not in known["units"] for unit in hidden)
    assert any(unit.id not in named for unit in hidden)


def test_the_attacker_is_told_its_own_blips(tmp_path):
    session = play_until(session_of("everywhere", "attacker_0", tmp_path), "blip-entry")
    assert "is secretly" in msgspec.json.encode(session.state()).decode()


def test_the_replay_stays_on_the_server_until_the_game_ends(tmp_path):
    session = session_of(DUEL, "knight_0", tmp_path, "passive", seed=987654321)
    client = make_app(session, TOKEN).test_client()
    saved = order(client, session, "save")
    assert wargym.load_replay(tmp_path / "game.json").seed == 987654321
    assert b"987654321" not in saved.data
    for form in ("json", "html"):
        assert client.get(f"/{TOKEN}/replay.{form}", base_url=HERE).status_code == 403
    order(client, session, "choose", 1)  # it trips
    assert json.loads(client.get(f"/{TOKEN}/replay.json", base_url=HERE).data)["seed"] == 987654321
    assert b"<wargym-replay" in client.get(f"/{TOKEN}/replay.html", base_url=HERE).data


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example:8000"},
        {"Host": "127.0.0.1.elsewhere.example:8000"},
        {"Host": "127.0.0.1:8001"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(tmp_path, headers):
    session = session_of(DUEL, "knight_0", tmp_path, "passive")
    client = make_app(session, TOKEN).test_client()  # it calls the app, and opens no socket
    assert client.get(f"/{TOKEN}/state", base_url=HERE, headers=headers).status_code == 403
    assert order(client, session, "choose", headers=headers).status_code == 403
    assert not session.undo_points
    assert order(client, session, "choose", headers={"Origin": HERE}).status_code == 200


def test_a_bad_or_stale_order_changes_nothing(tmp_path):
    session = session_of(DUEL, "knight_0", tmp_path, "passive")
    client = make_app(session, TOKEN).test_client()
    before = session.state()
    for action, value in [("choose", 3), ("choose", -1), ("choose", "x"), ("undo", 0)]:
        assert order(client, session, action, value).status_code == 400
    assert order(client, session, "rewind", 10**6).status_code == 400
    assert client.post(f"/{TOKEN}/choose", json={"version": 0}, base_url=HERE).status_code == 409
    assert client.post(f"/{TOKEN}/choose", data="version=1", base_url=HERE).status_code == 415
    assert client.post(f"/{TOKEN}/choose", json="x" * 10**5, base_url=HERE).status_code == 413
    assert session.state() == before


def test_the_server_listens_on_loopback_only_and_names_a_port_that_is_taken(tmp_path):
    session = session_of(DUEL, "knight_0", tmp_path, "passive")
    with open_server(session)[0] as server:
        assert (server.socket.family, server.socket.getsockname()[0]) == (
            socket.AF_INET,
            "127.0.0.1",
        )
        with pytest.raises(UserError, match=f"Cannot use port {server.port}"):
            open_server(session, server.port)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_saved_game_can_be_taken_over_at_any_moment(scenario, tmp_path):
    replay, truth = watched(scenario)
    replay.save(tmp_path / "game.json")
    replay = wargym.load_replay(tmp_path / "game.json")
    rules = rules_of(replay, None, [])
    next_choice = sorted(truth)[len(truth) // 2]
    game = wargym.new_game(rules, replay.seed)
    for choice in choices_until(replay, rules, next_choice - 1):
        game.apply(choice)
    assert places(game) == truth[next_choice]


def test_a_game_that_would_now_go_differently_is_taken_over_only_before_it_does():
    replay = watched("monster-mash")[0]
    rules = rules_of(msgspec.structs.replace(replay, settings={"rampage_on": 6}), None, [])
    with pytest.raises(UserError, match="goes differently") as refusal:
        choices_until(replay, rules, -1)
    assert choices_until(replay, rules, int(str(refusal.value).split("--at ")[1].split()[0]))


def test_a_replay_cannot_name_code_to_run():
    replay = wargym.replay_of(wargym.new_game(DUEL, 0, record=True), {"knight_0": DUEL})
    assert bots_of(replay) == {}
    with pytest.raises(UserError, match="not installed"):
        rules_of(msgspec.structs.replace(replay, scenario=DUEL), None, [])
    assert rules_of(replay, DUEL, []).name == "duel"


def test_a_game_with_house_rules_needs_them_again():
    file = SAMPLES / "body_count.py"
    replay = wargym.replay_of(wargym.new_game("monster-mash", 0, record=True, house_rules=[file]))
    with pytest.raises(UserError, match=r"body_count\.py.*--house-rules"):
        rules_of(replay, None, [])
    assert "house.body-count" in rules_of(replay, None, [Source.read(file)]).by_id


OLD_GAME = f"--from {shlex.quote(str(SAMPLES / 'replay-v1.json'))}"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--seat troops", "Name a scenario"),
        ("monster-mash --seat trops", "Did you mean 'troops'"),
        ("zombies --seat zombies", "unless horde"),
        ("monster-mash --agent mnster=greedy", "Did you mean 'monster'"),
        ("monster-mash --opponent gredy", "Did you mean 'greedy'"),
        ("monster-mash --at 3", "needs --from"),
        ("monster-mash --port 70000", "0 to 65535"),
        ("monster-mash --out mine.json", "--overwrite"),
        (f"{OLD_GAME} --seed 1", "give no others"),
        (f"{OLD_GAME} --at 1000000", "moments 0 to"),
        (OLD_GAME, "That game is over"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.json").write_text("mine")
    with pytest.raises(UserError, match=words):
        app(["play", *shlex.split(arguments), "--no-browser"], standalone_mode=False)
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["mine.json"]


def test_free_choices_are_saved_undone_and_taken_over(tmp_path):
    session = play_until(session_of("monster-mash", "troops_0", tmp_path), "move")
    before, (unit, _) = places(session.game), session.state()["question"]["waiting"][-1]
    session.pick_unit(unit)
    reach = session.state()["question"]["reach"]
    with pytest.raises(UserError, match="not a legal one"):
        session.move_to(reach.x + 7, reach.y, 0)
    points = [(reach.x + east, reach.y + south) for east in (-2, 2) for south in (-2, 2)]
    point = next(point for point in points if session.aim(*point)["previews"])
    assert places(session.game) == before
    session.move_to(*point, 0)
    session.save()
    saved = wargym.load_replay(tmp_path / "game.json")
    assert saved.choices[-2:] == [(unit, 0, 0, 0), (unit, *point, 0)]
    assert choices_until(saved, rules_of(saved, None, []), -1) == session.choices
    assert places(session.game) != before
    session.undo()
    assert (places(session.game), session.game.decision.unit_id) == (before, unit)


def test_the_start_page_can_name_only_what_it_was_offered(tmp_path):
    folder, outside = tmp_path / "folder", tmp_path / "outside.toml"
    folder.mkdir()
    for file in (outside, folder / "mine.toml"):
        file.write_text('extends = "annihilation"')
    (folder / "link.toml").symlink_to(outside)
    lobby = Lobby(folder, [], lambda *setup: pytest.fail(f"It started {setup}."))
    assert lobby.offers()["missions"] == ["mine.toml"]
    client = make_app(lobby, TOKEN).test_client()
    good = {"scenario": "mine.toml", "seat": "red", "opponent": "greedy"}
    for bad in [
        *({"scenario": name} for name in ("../outside.toml", str(outside), "link.toml", DUEL)),
        {"opponent": f"{SAMPLES / 'duel.py'}:bot"},
        {"armies": {"red_army": str(SAMPLES / "army-v1.toml")}},
        {"armies": {"map": "random"}},
        {"pasted": {"../red_army": "10 Ork Boyz"}},
    ]:
        answer = client.post(f"/{TOKEN}/start", json=good | bad, base_url=HERE)
        assert (answer.status_code, answer.json["error"][:7]) == (400, "Unknown")
    assert client.post("/start", json=good, base_url=HERE).status_code == 403


def test_nothing_is_served_without_the_token(tmp_path):
    session = session_of(DUEL, "knight_0", tmp_path, "passive")
    client = make_app(session, TOKEN).test_client()
    for path in ("/", "/state", "/play.js", "/b-token/state", "/\N{SNOWMAN}/state"):
        refusal = client.get(path, base_url=HERE)
        assert (refusal.status_code, TOKEN.encode() in refusal.data) == (403, False)
    assert client.post("/choose", json={"version": 1}, base_url=HERE).status_code == 403
    assert client.get(f"/{TOKEN}/", base_url=HERE).status_code == 200


def test_every_choice_is_saved_and_going_back_keeps_the_old_line(tmp_path):
    def saved(name):
        return wargym.load_replay(tmp_path / name).choices

    session = session_of(DUEL, "knight_0", tmp_path, "passive")
    for _ in range(3):
        session.choose(0)
        assert saved("game.json") == session.choices
    first = list(session.choices)
    session.rewind(0)
    session.choose(1)  # it trips, which ends the game
    finished = list(session.choices)
    session.undo()
    assert (saved("game.json"), saved("game-branch.json")) == (first, finished)
    assert saved("game-branch-2.json") == session.choices != finished


def test_the_command_saves_when_it_is_stopped_and_says_how_to_go_on(tmp_path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = "wargym play monster-mash --seat troops --opponent greedy --seed 1"
    with serving(command, tmp_path) as (address, said):
        body = json.dumps({"version": json.load(direct.open(f"{address}state"))["version"]})
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{address}finish", body.encode(), headers)
        with serving(command, tmp_path) as (other, _):
            assert json.load(direct.open(f"{other}state"))["out"].endswith("monster-mash-2.json")
            assert other.split("/")[3] != address.split("/")[3]
        stopped = json.load(direct.open(request))
    assert [file.name for file in (tmp_path / "games").iterdir()] == ["monster-mash-1.json"]
    with serving(said[-1].removeprefix("To go on: "), tmp_path) as (address, _):
        resumed = json.load(direct.open(f"{address}state"))
    assert (resumed["question"], resumed["replay"]) == (stopped["question"], stopped["replay"])
