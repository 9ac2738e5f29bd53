"""An experiment is plain data: who plays, under what, on which seeds, and what is measured.

So the one that confirmed a finding can be saved, played again, or played under other rules.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from wargym.api.loading import load_ruleset, scenario_names, with_settings
from wargym.core.errors import UserError, find_name, shortened
from wargym.core.ruleset import Ruleset
from wargym.data.files import convert, read_document
from wargym_agents.network.file import PackedNetwork
from wargym_agents.orders import MAX_ORDERS, Orders
from wargym_agents.specs import AgentSpec
from wargym_training.arena.fingerprint import Fingerprint
from wargym_training.audit.games.metrics import Metric
from wargym_training.audit.games.series import Agents
from wargym_training.audit.games.stored_policies import StoredPolicy, restore_policy, store_policy

EXPERIMENT_FORMAT: Final = "wargym-experiment"
EXPERIMENT_VERSION: Final = 2
MAX_GAMES: Final = 100_000
# A strategy profile: by side, an AgentSpec; or in a file, a StoredPolicy.
Profile = dict[str, Any]


def profile_of(agents: Agents) -> Profile:
    return dict(agents)


def agents_of(profile: Profile) -> dict[str, AgentSpec]:
    return dict(profile)


class Condition(Struct, frozen=True, omit_defaults=True):
    """One way to play. It has a profile for each training run, and they take the games in turn."""

    name: str
    profiles: Annotated[list[Profile], Meta(min_length=1, max_length=16)] = field(name="casts")
    orders: Annotated[Orders, Meta(max_length=MAX_ORDERS)] = ()  # for the experiment's side
    settings: dict[str, Any] = {}
    # Who is retrained before the claim is tested: always whoever could refute it.
    # With as-first, it faces whatever opponent the first condition does.
    adapts: Literal["", "side", "rival", "as-first"] = ""
    fixed: bool = False  # the side's agent is what is being tested, and is kept under a patch
    max_games: Annotated[int, Meta(ge=1)] = field(default=MAX_GAMES, name="most_games")
    scenario: str = ""  # a built-in one to play instead, with only `settings` changed

    def rules(self, audited: Ruleset) -> Ruleset:
        if self.scenario:  # only an installed name: a file must never be able to name code to run
            name = find_name("scenario", self.scenario, scenario_names())
            return load_ruleset(name, self.settings)
        return with_settings(audited, self.settings) if self.settings else audited

    def agents(self, side: str, run: int = 0) -> dict[str, AgentSpec]:
        agents = agents_of(self.profiles[run])
        return agents | {side: agents[side].under(self.orders, self.name)}


class Criterion(Struct, frozen=True, omit_defaults=True):
    """A metric in one condition, or its paired difference from the condition `baseline`.

    It is met if the mean is at least `threshold`, and significantly above any `null` value.
    """

    measure: str  # in words
    metric: Metric = field(name="gauge")
    threshold: float = field(name="least")
    null: float | None = field(default=0.0, name="floor")
    condition: int = field(default=0, name="arm")
    baseline: int | None = field(default=None, name="less")
    per_run: bool = False  # the unit of evidence is the training run, and not the game
    is_control: bool = False  # it checks that the effect is in the rules, and not in the bots


class Experiment(Struct, frozen=True, kw_only=True):
    """Its claim holds if all its criteria are met. The first gives the finding's effect."""

    format: str = EXPERIMENT_FORMAT
    version: int = EXPERIMENT_VERSION
    wargym_version: str = ""
    fingerprint: Fingerprint = {}  # of the rules that it was played under
    side: str
    subject: str = ""  # the counter or rule that a metric is about
    conditions: Annotated[list[Condition], Meta(min_length=1, max_length=16)] = field(name="arms")
    criteria: Annotated[list[Criterion], Meta(min_length=1, max_length=16)] = field(name="tests")
    seed: int = 0
    games: Annotated[int, Meta(ge=1, le=MAX_GAMES)] = 1
    networks: Annotated[list[PackedNetwork], Meta(max_length=256)] = []  # in a file only

    def minimal(self) -> "Experiment":
        """Without its controls, or the last conditions where those are only for display."""
        criteria = [criterion for criterion in self.criteria if not criterion.is_control]
        last = max(max(c.condition, c.baseline or 0) for c in criteria)
        return replace(self, conditions=self.conditions[: last + 1], criteria=criteria)


def _with_policies(experiment: Experiment, change: Callable[[Any], Any]) -> Experiment:
    conditions = [
        replace(c, profiles=[{side: change(one) for side, one in p.items()} for p in c.profiles])
        for c in experiment.conditions
    ]
    return replace(experiment, conditions=conditions)


def stored_form(experiment: Experiment) -> Experiment:
    """As plain data, for a file."""
    networks: list[PackedNetwork] = []
    stored = _with_policies(experiment, lambda agent: store_policy(agent, networks))
    return replace(stored, networks=networks)


def load_experiment(path: Path, rules: Ruleset, bots: Sequence[AgentSpec] = ()) -> Experiment:
    """`bots` are the user's own, if any played in it."""
    stored = read_document(path, EXPERIMENT_FORMAT, EXPERIMENT_VERSION, Experiment)
    named = {bot.name: bot for bot in bots}

    def restored(data: object) -> AgentSpec:
        return restore_policy(convert(data, StoredPolicy, path), stored.networks, named, path)

    experiment = replace(_with_policies(stored, restored), networks=[])
    known = range(len(experiment.conditions))
    if any(c.condition not in known or (c.baseline or 0) not in known for c in experiment.criteria):
        raise UserError(f"{path} is damaged: a test names an arm that it lacks.")
    for profile in (p for condition in experiment.conditions for p in condition.profiles):
        if sorted(profile) != sorted(rules.sides) or experiment.side not in profile:
            raise UserError(
                f"{path} is for a game of {shortened(' and '.join(profile))}, and {rules.name} "
                f"now has {' and '.join(rules.sides)}."
            )
        for side, agent in agents_of(profile).items():
            agent.check(rules, side)
    leaves_a_rule_out = any(criterion.metric == "changed" for criterion in experiment.criteria)
    if leaves_a_rule_out and experiment.subject not in rules.by_id:
        raise rules.no_such("rule", experiment.subject, list(rules.by_id))
    return experiment
