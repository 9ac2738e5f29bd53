"""One game between a person and agents, with all that the person can do to it."""

import threading
import traceback
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Final

from wargym.core.decisions import Decision
from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.core.events import PUBLIC, Choice, FreeChoice
from wargym.core.game import SET_UP, Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View
from wargym.render.areas import area_of
from wargym.render.options import scored_options, scores_of
from wargym.render.replay import Replay, replay_of
from wargym.render.secrecy import as_seen_by
from wargym.render.viewer_data import viewer_data
from wargym.rules.free_choices import make_choice, moves_to, open_ground, option_for, yet_to_act
from wargym_agents.pretrained import Critic
from wargym_agents.specs import AgentSpec
from wargym_training.arena.file_names import create_first_free, numbered
from wargym_training.play.describing import wordings
from wargym_training.play.notes import note_on
from wargym_training.play.previews import preview_of, reach_of, why_not
from wargym_training.play.standing import holders, last_turns, progress, result_if_ended, roster

PERSON: Final = "a person"


class Session:
    """`lineup` has an agent for every seat. Those of the person's `seats` give hints.

    The game starts after some `choices` that were made already, and is saved to `out` after every
    choice of the person's. Going back to an earlier moment moves `out` to a new file.
    """

    def __init__(
        self,
        rules: Ruleset,
        seed: int,
        seats: Sequence[int],
        lineup: Sequence[AgentSpec],
        out: Path,
        choices: Sequence[Choice] = (),
    ) -> None:
        self.rules, self.seed, self.seats, self.out = rules, seed, list(seats), out
        self.names = {
            name: PERSON if seat in seats else lineup[seat].name
            for seat, name in enumerate(rules.seat_names)
        }
        self.policies = [agent.build(0) for agent in lineup]
        self.inherited = len(choices)
        self.undo_points: list[int] = []  # the choices made before each of the person's
        self.version = 0  # counts every change
        self.epoch = 0  # counts the changes that did more than add events
        self.lock = threading.Lock()  # for whoever uses it from several threads
        self.critic = Critic()
        self.changed = False  # whether there is anything to keep
        self._branch_name = out.with_stem(f"{out.stem}-branch")
        self._restart(choices)
        if self.game.over:
            self._autosave()

    def _restart(self, choices: Sequence[Choice]) -> None:
        self.game = start_game(self.rules, self.seed, True)
        # Who held the markers after so many events, wherever that changed.
        self.holdings: list[tuple[int, dict[str, int]]] = []
        for choice in choices:
            self._note_holders()
            make_choice(self.game, choice)
        for seat, policy in enumerate(self.policies):
            policy.reseed(derive_seed(self.seed, 100 + seat))  # as in a match
        self.inherited = min(self.inherited, len(choices))
        self.undo_points = [point for point in self.undo_points if point < len(choices)]
        self.epoch += 1
        self._play_on()

    def _note_holders(self) -> None:
        now = holders(View(self.game, self.seats[0]))
        if now != (self.holdings[-1][1] if self.holdings else {}):
            self.holdings.append((len(self.game.events), now))

    @property
    def choices(self) -> list[Choice]:
        return self.game.recorder.choices if self.game.recorder else []

    def _own_view(self) -> View:
        decision = self.game.decision
        if decision is None or decision.seat_index not in self.seats:
            raise UserError("You have nothing to decide now.")
        return View(self.game, decision.seat_index)

    def _play_on(
        self, chosen: Choice | None = None, is_delegated: Callable[[], bool] = lambda: False
    ) -> None:
        """Take the person's choice, and play until the next that is not left to the helper."""
        game = self.game
        self.version += 1
        self.error = ""
        self._ended: Replay | None = None
        while decision := game.decision:
            seat = decision.seat_index
            self._note_holders()
            if chosen is None and seat in self.seats and not is_delegated():
                return
            try:
                if chosen is None:
                    game.apply(self.policies[seat].act(View(game, seat)))
                else:
                    make_choice(game, chosen)
            except Exception:
                traceback.print_exc()  # and not to the browser, as it may tell secrets
                culprit = f"The agent for {decision.seat}" if game.decision else "A rule"
                self.error = f"{culprit} failed: the terminal says why."
                return
            chosen = None
        self._note_holders()
        self.epoch += 1  # nothing is secret any longer

    def _autosave(self) -> None:
        """Scoring the bots' options means playing the game again, so that waits for its end."""
        try:
            (self.replay() if self.game.over else replay_of(self.game, self.names)).save(self.out)
        except UserError as error:
            self.error = self.error or str(error)
        self.changed = True

    def _go_back(self, choices: Sequence[Choice], branch: bool) -> None:
        if branch and len(choices) < len(self.choices):
            self.save()
            self.out = create_first_free(numbered(self._branch_name))
        self._restart(choices)
        self._autosave()

    def choose(self, choice: Choice) -> None:
        self._own_view()
        option_for(self.game, choice)  # which refuses a bad one
        self.undo_points.append(len(self.choices))
        self._play_on(choice)
        self._autosave()

    def move_to(self, x: float, y: float, way: int) -> None:
        self.choose(FreeChoice(self._own_view().asked().unit_id, x, y, way))

    def pick_unit(self, unit_id: int) -> None:
        if unit_id == self._own_view().asked().unit_id:
            raise UserError("That unit is the one acting.")
        self.choose(FreeChoice(unit_id, 0.0, 0.0, 0))

    def preview(self, index: int) -> object:
        return preview_of(self.game, self._own_view().asked(), option_for(self.game, index))

    def aim(self, x: float, y: float) -> dict[str, Any]:
        """The ways to move to a point, or why there is none."""
        game, decision = self.game, self._own_view().asked()
        ways = moves_to(game, x, y)
        return {
            "wordings": wordings(game, decision, ways),
            "previews": [preview_of(game, decision, way) for way in ways],
            "refusal": "" if ways else why_not(game, decision, x, y),
        }

    def _delegate(self, is_delegated: Callable[[], bool]) -> None:
        self._own_view()
        self.undo_points.append(len(self.choices))
        self._play_on(None, is_delegated)
        self._autosave()

    def finish_phase(self) -> None:
        phase = _phase(self.game)
        self._delegate(lambda: _phase(self.game) == phase)

    def finish_game(self) -> None:
        self._delegate(lambda: True)

    def undo(self) -> None:
        if not self.undo_points:
            raise UserError("There is nothing to undo.")
        self._go_back(self.choices[: self.undo_points[-1]], branch=self.game.over)

    def _shown(self) -> list[int]:
        """For each moment that the person has been shown, its place among the game's events."""
        game, team = self.game, self.rules.seats[self.seats[0]].team
        return [at for at, e in enumerate(game.events) if game.over or e.known_to in (PUBLIC, team)]

    def _ordered(self) -> int | None:
        """The moment at which the person gave their latest order."""
        if not self.undo_points:
            return None
        picks = [at for at, event in enumerate(self.game.events) if event.seat]
        since = min(picks[self.undo_points[-1] :], default=len(self.game.events))
        return sum(at < since for at in self._shown()) - 1

    def rewind(self, moment: int) -> None:
        """Play on from just after a moment of the game as the person has been shown it."""
        events, shown = self.game.events, self._shown()
        if not 0 <= moment < len(shown):
            raise UserError(f"The game has moments 0 to {len(shown) - 1}, not {moment}.")
        made = sum(bool(event.seat) for event in events[: shown[moment] + 1])
        self._go_back(self.choices[:made], branch=True)

    def hint(self) -> dict[str, Any]:
        view = self._own_view()
        helper = self.policies[view.seat_index]
        return {
            "index": helper.act(view),
            "offers": scored_options(self.game, scores_of(helper, view)),
        }

    def replay(self) -> Replay:
        """The whole game, secrets and all."""
        if self._ended is not None:
            return self._ended
        bots: list[Policy | None] = [
            None if seat in self.seats else policy for seat, policy in enumerate(self.policies)
        ]
        try:
            value = self.critic.value if self.game.over else None
            replay = replay_of(self.game, self.names, bots, value)
        except Exception:  # in a user's rule or `scores`: the game is worth more than the scores
            traceback.print_exc()
            replay = replay_of(self.game, self.names)
        for entry in [entry for entry in replay.events if entry.seat][: self.inherited]:
            entry.offers, entry.chosen = [], 0  # another agent may have made that choice
        self._ended = replay if self.game.over else None
        return replay

    def save(self) -> None:
        self.replay().save(self.out)
        self.changed = True

    def _known(self) -> Replay:
        """What the person may know. It closes on the table as it stands, logged or not."""
        if self.game.over:
            return self.replay()
        twin = self.game.clone()
        if twin.recorder is not None:
            twin.recorder.add(twin, "", -1, "")
        return as_seen_by(replay_of(twin, self.names), self.rules.seat_names[self.seats[0]])

    def _question(self, decision: Decision) -> dict[str, Any]:
        game = self.game
        return {
            "seat": decision.seat,
            "when": decision.sort.text,
            "unit": decision.unit_id,
            "name": self._own_view().unit(decision.unit_id).name,
            "offers": scored_options(game),
            "wordings": wordings(game, decision, decision.options),
            "note": note_on(game, decision),
            "reach": reach_of(game, decision),
            "ground": [area_of(region) for region in open_ground(game)],
            "waiting": [(unit.id, unit.name) for unit in yet_to_act(game)],
        }

    def _standing(self, view: View) -> str:
        try:
            return result_if_ended(view) if self.game.decision else ""
        except Exception:  # a user's ending may count on the last turn having been played
            traceback.print_exc()
            return ""

    def _outlook(self, view: View) -> float | None:
        """The first team's lead, by what the person knows, where two teams have seats."""
        if self.game.over or view.phase == SET_UP or len({s.team for s in self.rules.seats}) < 2:
            return None
        try:
            value = self.critic.value(view)
        except Exception:  # a user's scenario may be beyond the critic
            traceback.print_exc()
            return None
        return -value if self.rules.seats[view.seat_index].team else value

    def state(self, epoch: int = -1, known: int = 0) -> dict[str, Any]:
        """All that the browser gets. It has `known` events already, if it is in this epoch."""
        decision = self.game.decision
        question = None
        if decision is not None and decision.seat_index in self.seats:
            question = self._question(decision)
        view, shown = View(self.game, self.seats[0]), self._shown()
        return {
            "version": self.version,
            "epoch": self.epoch,
            # The last event that it has was the closing one, which the next takes the place of.
            "replay": viewer_data(self._known(), max(0, known - 1) if epoch == self.epoch else 0),
            "seats": [self.rules.seat_names[seat] for seat in self.seats],
            "question": question,
            "standing": self._standing(view),
            "holders": holders(view),
            "holdings": [(bisect_left(shown, count) - 1, held) for count, held in self.holdings],
            "outlook": self._outlook(view),
            "progress": progress(view),
            "lastTurns": last_turns(view),
            "roster": roster(view),
            "ordered": self._ordered(),
            "undoable": bool(self.undo_points),
            "error": self.error,
            "out": str(self.out),
        }


def _phase(game: Game) -> tuple[int, int, str]:
    return game.turn, game.active, game.phase
