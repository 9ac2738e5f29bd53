"""An experiment is plain data: who plays, under what, on which seeds, and what is measured.

So the one that confirmed a finding can be saved, played again, or played under other rules.
"""

from pathlib import Path
from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from wargym.core.errors import UserError, shortened
from wargym.core.ruleset import Ruleset
from wargym.data.files import read_document, to_json, write_atomically
from wargym_agents.orders import MAX_ORDERS, Orders
from wargym_agents.playbook.mixture import Mixture
from wargym_agents.specs import AgentSpec
from wargym_training.audit.gauges import Gauge
from wargym_training.audit.series import Agents

EXPERIMENT_FORMAT: Final = "wargym-experiment"
EXPERIMENT_VERSION: Final = 1
MAX_GAMES: Final = 100_000
Cast = dict[str, Mixture]  # by side


def cast_of(agents: Agents) -> Cast:
    return {side: Mixture(members=agent.members) for side, agent in agents.items()}


def agents_of(cast: Cast) -> dict[str, AgentSpec]:
    return {
        side: AgentSpec(" or ".join(dict.fromkeys(m.name for m in mixture.members)), mixture)
        for side, mixture in cast.items()
    }


class Arm(Struct, frozen=True, omit_defaults=True):
    """One way to play. It has a cast for each training seed, and they take the games in turn."""

    name: str
    casts: Annotated[list[Cast], Meta(min_length=1, max_length=16)]
    orders: Annotated[Orders, Meta(max_length=MAX_ORDERS)] = ()  # for the experiment's side
    settings: dict[str, Any] = {}
    # Who is retrained before the claim is tested: always whoever could refute it.
    # With as-first, the arm faces whatever opponent the first arm does.
    adapts: Literal["", "side", "rival", "as-first"] = ""
    fixed: bool = False  # the side's agent is the point of the arm, and is kept under a patch
    most_games: Annotated[int, Meta(ge=1)] = MAX_GAMES

    def agents(self, side: str, run: int = 0) -> dict[str, AgentSpec]:
        agents = agents_of(self.casts[run])
        return agents | {side: agents[side].under(self.orders, self.name)}


class Test(Struct, frozen=True, omit_defaults=True):
    """A gauge of one arm, or its paired difference from the arm `less`.

    It passes if its mean is at least `least`, and significantly above any `floor`.
    """

    measure: str
    gauge: Gauge
    least: float
    floor: float | None = 0.0
    arm: int = 0
    less: int | None = None


class Experiment(Struct, frozen=True, kw_only=True):
    """Its claim holds if all its tests pass. The first gives the finding's effect."""

    format: str = EXPERIMENT_FORMAT
    version: int = EXPERIMENT_VERSION
    side: str
    subject: str = ""  # the counter or rule that a gauge is about
    arms: Annotated[list[Arm], Meta(min_length=1, max_length=16)]
    tests: Annotated[list[Test], Meta(min_length=1, max_length=16)]
    seed: int = 0
    games: Annotated[int, Meta(ge=1, le=MAX_GAMES)] = 1

    def tested(self) -> "Experiment":
        """Without the last arms, where those are only for show."""
        last = max(max(test.arm, test.less or 0) for test in self.tests)
        return replace(self, arms=self.arms[: last + 1])

    def save(self, path: Path) -> None:
        write_atomically(path, to_json(self, indent=0))


def load_experiment(path: Path, rules: Ruleset) -> Experiment:
    experiment = read_document(path, EXPERIMENT_FORMAT, EXPERIMENT_VERSION, Experiment)
    arms = range(len(experiment.arms))
    if any(test.arm not in arms or (test.less or 0) not in arms for test in experiment.tests):
        raise UserError(f"{path} is damaged: a test names an arm that it lacks.")
    for cast in (cast for arm in experiment.arms for cast in arm.casts):
        if sorted(cast) != sorted(rules.sides) or experiment.side not in cast:
            raise UserError(
                f"{path} is for a game of {shortened(' and '.join(cast))}, and {rules.name} "
                f"now has {' and '.join(rules.sides)}."
            )
        for side, agent in agents_of(cast).items():
            agent.check(rules, side)
    if (
        any(t.gauge == "changed" for t in experiment.tests)
        and experiment.subject not in rules.by_id
    ):
        raise rules.no_such("rule", experiment.subject, list(rules.by_id))
    return experiment
