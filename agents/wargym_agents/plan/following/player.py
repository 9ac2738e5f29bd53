"""Playing by a plan: each unit's place in it, and the base agent's choice among what is left."""

from typing import Any, final

from wargym.core.game import Game
from wargym.core.geometry import FAR
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.core.view import Policy, View
from wargym.rules.missions.vocabulary.filters import locate
from wargym.rules.units.characters import host_of
from wargym_agents.plan.following.instructions import Instructions, gap_of
from wargym_agents.plan.following.places import Spot
from wargym_agents.plan.following.roles import Role
from wargym_agents.scripted.scoring import best_of


@final
class Progress:
    """Where one unit is in one group's stages."""

    def __init__(self, turn: int) -> None:
        self.stage = 0
        self.began = turn
        self.times = 0


@final
class Deed:
    """A stage has had a say in a decision."""

    def __init__(self, group: int, progress: Progress, take: list[str], has_arrived: bool) -> None:
        self.group = group
        self.stage = progress.stage
        self.progress = progress
        self.take = take
        self.has_arrived = has_arrived  # at its `go_to`, before this decision
        self.counts = False  # the choice was one that the stage takes


@final
class BoundGroup:
    """A `Group` under one ruleset, with its units' progress in the present game."""

    def __init__(self, group: Any, rules: Ruleset) -> None:
        self.role = Role(group.units, rules)
        self.count: int = group.count
        self.repeat: bool = group.repeat
        self.stages = [Instructions(stage, rules) for stage in group.stages]
        self.progress: dict[int, Progress] = {}

    def members(self, view: View, counted: list[int]) -> list[Unit]:
        """With a count, when one is lost the next in the army's list takes its place."""
        game = view._game
        units: list[Unit] = []
        for unit in game.units:
            if unit.team != view.team or unit.gone or not self.role.matches(game, unit):
                continue
            if self.count == 0:
                units.append(unit)
            elif len(units) < self.count and locate(game, unit).id not in counted:
                units.append(unit)
                counted.append(locate(game, unit).id)
        return units

    def progress_of(self, view: View, member: Unit, members: list[Unit]) -> Progress:
        """It first leaves any stages that are over."""
        key = member.id if member.id >= 0 else -1 - view.seat_index
        progress = self.progress.get(key)
        if progress is None:
            progress = self.progress[key] = Progress(view.turn)
        for _ in range(len(self.stages)):
            if progress.stage == len(self.stages) or not self._is_over(
                view, member, members, progress
            ):
                break
            progress.stage += 1
            progress.began = view.turn
            progress.times = 0
            if self.repeat and progress.stage == len(self.stages):
                progress.stage = 0
        return progress

    def _is_over(self, view: View, member: Unit, members: list[Unit], progress: Progress) -> bool:
        game, stage = view._game, self.stages[progress.stage]
        if 0 < stage.until_times <= progress.times:
            return True
        if 0 < stage.until_turns <= view.turn - progress.began:
            return True
        body = locate(game, member)
        if stage.until_arrived and member.carrier < 0 and host_of(game, member).carrier < 0:
            if gap_of(body, _spots_for(game, stage, member, members)) <= stage.within:
                return True
        return stage.has_come(view, member if member.on_table else body)


def _spots_for(game: Game, stage: Instructions, member: Unit, members: list[Unit]) -> list[Spot]:
    """With `apart`, each unit in turn takes the nearest of the places that are left."""
    if not stage.go_to.is_given or member.id < 0:
        return []
    body = locate(game, member)
    spots = stage.go_to.spots(game, body)
    if not stage.apart or len(spots) < 2:
        return spots
    left: list[Spot] = []
    served: list[int] = []
    for unit in members:
        other = locate(game, unit)
        if other.id in served:
            continue
        served.append(other.id)
        left = left if len(left) > 0 else spots.copy()
        gaps = [gap_of(other, [spot]) for spot in left]
        if other.id == body.id:
            return left if min(gaps) >= FAR else [left[gaps.index(min(gaps))]]
        left.pop(gaps.index(min(gaps)))
    return spots


def _member_for(game: Game, unit: Unit, members: list[Unit]) -> Unit | None:
    """The unit itself, or a character who has joined it, or a passenger."""
    for member in members:
        if member.id == unit.id:
            return member
    for member in members:
        if locate(game, member).id == unit.id or host_of(game, member).id == unit.id:
            return member
    return None


@final
class Follower:
    """A plan's memory of one game. Call `narrow` and then `chose` at each of its decisions."""

    def __init__(self, plan: list[Any], rules: Ruleset) -> None:
        self.rules = rules
        self.groups = [BoundGroup(group, rules) for group in plan]
        self.deeds: list[Deed] = []  # in the latest decision
        self.steps = -1

    def forget(self) -> None:
        for group in self.groups:
            group.progress = {}
        self.deeds = []
        self.steps = -1

    def narrow(self, view: View) -> list[int]:
        """The options that the plan leaves, of which there is always one."""
        game, decision = view._game, view.asked()
        if game.steps < self.steps:  # another game
            self.forget()
        if game.steps > self.steps:  # one decision may be put twice, and must count once
            for deed in self.deeds:
                deed.progress.times += int(deed.counts)
        self.steps = game.steps
        self.deeds = []
        unit = game.unit(decision.unit_id)
        allowed = list(range(len(decision.options)))
        counted: list[int] = []
        for number, group in enumerate(self.groups):
            members = group.members(view, counted)
            is_for_all = group.role.is_everyone and group.count == 0
            member: Unit | None = None
            if is_for_all:
                member = unit
            elif unit.id >= 0:
                member = _member_for(game, unit, members)
            if member is not None:
                allowed = self._obey(view, number, member, members, allowed)
        return allowed

    def _obey(
        self, view: View, number: int, member: Unit, members: list[Unit], allowed: list[int]
    ) -> list[int]:
        game, group = view._game, self.groups[number]
        progress = group.progress_of(view, member, members)
        if progress.stage == len(group.stages):
            return allowed
        stage, asked = group.stages[progress.stage], view.asked().unit_id
        spots = _spots_for(game, stage, member, members)
        if member.id != asked and host_of(game, member).id != asked:  # it only carries the member
            kept = stage.steer(view, spots, allowed)
        else:
            kept = stage.prefer(view, stage.steer(view, spots, stage.act(view, allowed)))
        if len(kept) < len(allowed) or view.asked().options[kept[0]].tag in stage.take:
            has_arrived = gap_of(locate(game, member), spots) <= stage.within
            self.deeds.append(Deed(number, progress, stage.take, has_arrived))
        return kept

    def chose(self, view: View, index: int) -> None:
        for deed in self.deeds:
            deed.counts = view.asked().options[index].tag in deed.take


@final
class PlanPlayer(Policy):
    """It remembers how far each unit has come, and so plays one game at a time."""

    def __init__(self, base: Policy, plan: list[Any]) -> None:
        self.base = base
        self.plan = plan
        self.follower: Follower | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return PlanPlayer, (self.base, self.plan)

    def reseed(self, seed: int) -> None:
        self.base.reseed(seed)
        if self.follower is not None:
            self.follower.forget()

    def act(self, view: View) -> int:
        follower = self.follower
        if follower is None or follower.rules is not view.rules:
            follower = self.follower = Follower(self.plan, view.rules)
        allowed = follower.narrow(view)
        index = allowed[0] if len(allowed) == 1 else self._best_of(view, allowed)
        follower.chose(view, index)
        return index

    def _best_of(self, view: View, allowed: list[int]) -> int:
        base = self.base
        if len(allowed) == len(view.asked().options):
            return base.act(view)
        scorer: Any = getattr(base, "score_options", None) or getattr(base, "scores", None)
        if scorer is None:
            return allowed[base.act(view.narrowed(allowed))]
        scores = scorer(view)
        return allowed[best_of([float(scores[index]) for index in allowed])]
