"""PPO over a stream of rulesets, in a league of the tactician, past networks and the latest."""

from functools import partial
from random import Random

import numpy as np

from wargym.data.files import write_atomically
from wargym.scenarios.mission.scenario import Mission
from wargym_agents.loading import load_policy
from wargym_agents.network.file import Network, pack_arrays, unpack_arrays
from wargym_agents.network.inputs.general import COLUMN, MARK
from wargym_agents.network.inputs.matchups import MATCHUP_SUMMARY
from wargym_agents.network.inputs.position import COUNTER, SIDE
from wargym_agents.network.player import ANY
from wargym_agents.playbook.book import Playbook
from wargym_agents.specs import AgentSpec
from wargym_training.learn.adaptation.steps import with_linear_units
from wargym_training.learn.best_response import TACTICIAN_PRIOR
from wargym_training.learn.experience.rollouts import Matchup, RolloutJob, by_role
from wargym_training.learn.experience.starting import blank_weights, named_inputs, names_for
from wargym_training.learn.ppo.initialisation import initial_weights
from wargym_training.learn.ppo.normalisation import MIN_STD, InputStats, standardising
from wargym_training.learn.ppo.ppo import PPO
from wargym_training.learn.ppo.state_dicts import load_arrays, to_arrays
from wargym_training.learn.ppo.trainer import learn_while_playing

GAMES_PER_RULESET = 6
RULESETS_PER_UPDATE = 10
NAMING_RULESETS = 150  # enough to meet every scenario of a stream
CALIBRATION_RULESETS = 60
UPDATES_PER_SAVE = 25
PAST_SHARE = 0.1
# The right play turns on these, and random hidden layers would be slow to find them.
TELLING = [
    *["lateness", "moves_last", "own:share", "own:fire", "enemy:fire", "own:melee", "enemy:melee"],
    *["own:engaged", "mission:ground", "mission:every_turn", "mission:standing", "mission:outlook"],
    *["unit:vehicle", "unit:brawls", "unit:claims", "unit:bounty", "unit:holds", "unit:reach"],
    *["unit:worth", "unit:enemy_close", "unit:share_left", "unit:cargo", "unit:fire", "unit:save"],
]
CRITIC_SIZES = {"first_dim": 64, "second_dim": 32}
LATEST, TACTICIAN, PAST = range(3)  # the types of opponent


def _is_general(name):
    """Of a mission's own inputs, whether it means the same in every mission."""
    return name.startswith((COLUMN, MARK + "troops", MARK + "independent", COUNTER + "night"))


def _with_telling_inputs(weights, names, states):
    """The same policy, with a unit of the embedding for each of `TELLING`, standardised."""
    columns = [names.inputs.index(name) for name in TELLING]
    weights, units = with_linear_units(weights, columns)
    mean, scale = standardising(states[:, columns], MIN_STD)
    weights["state_weight"][:, units] *= scale
    weights["state_bias"][:, units] = 3.0 - mean * scale  # which keeps it clear of the ReLU
    return weights


class Pretraining:
    """Every update has its own seed, so a run that is stopped and resumed ends as any other."""

    def __init__(self, name, stream, games, workers, device):
        self.name, self.stream, self.workers, self.device = name, stream, workers, device
        self.updates = max(1, games // (GAMES_PER_RULESET * RULESETS_PER_UPDATE))
        self.done = 0
        self.roles = [ANY] if stream.shares_sides else stream.draw(Random(0)).sides
        scenario = ANY if stream.shares_sides else name
        training = {"method": "ppo", "stream": name, "games": games}
        sides = dict.fromkeys(self.roles, TACTICIAN_PRIOR)
        self.playbook = Playbook(scenario=scenario, sides=sides, training=training)
        self.names, self.models, self.past = None, {}, []

    def job(self, recipe, network, games):
        return RolloutJob(recipe, network, games)

    def _blank(self):
        sizes = {"state_dim": self.stream.state_dim, "option_dim": self.stream.option_dim}
        return blank_weights(self.names, sizes | CRITIC_SIZES)

    def _named_inputs(self, rules):
        if isinstance(rules.scenario, Mission):
            return list(filter(_is_general, named_inputs(rules)))
        has_roles = self.stream.shares_sides and "red" not in rules.sides
        return named_inputs(rules) + [SIDE + rules.sides[0]] * has_roles

    def network(self, averaged=True):
        weights = {role: model.export(averaged) for role, model in self.models.items()}
        return Network(self.playbook, self.names, weights)

    def _calibration_games(self, rulesets, weights):
        network, jobs = Network(self.playbook, self.names, weights), []
        for number, rules in enumerate(rulesets[:CALIBRATION_RULESETS]):
            games = [(Matchup(tuple(rules.sides), None), 3 * number + at) for at in range(3)]
            jobs.append(RolloutJob(rules.recipe, network, games))
        return by_role(self.workers.run(jobs))

    def start(self):
        drawn = [self.stream.draw(Random(f"{self.name} {n}")) for n in range(NAMING_RULESETS)]
        scenarios = {rules.name: rules for rules in drawn}.values()
        named = [name for rules in scenarios for name in self._named_inputs(rules)]
        self.names = names_for(drawn, named + MATCHUP_SUMMARY * self.stream.has_matchups)
        are_results, rng = drawn[0].scenario.scores_are_results, np.random.default_rng(0)
        blank = self._blank()
        buffers = self._calibration_games(drawn, dict.fromkeys(self.roles, blank))
        first = {
            role: initial_weights(blank, one, are_results, rng) for role, one in buffers.items()
        }
        self.start_from(first, drawn)

    def start_from(self, weights, rulesets):
        for role, buffer in self._calibration_games(rulesets, weights).items():
            first = _with_telling_inputs(weights[role], self.names, buffer.states)
            self.models[role] = PPO(first, InputStats.from_rollouts(buffer, first), self.device)

    def save(self, path):
        """Beside the checkpoint goes the network so far, which has the names of the inputs."""
        self.network().save(path.with_suffix(".json"))
        groups = {f"model:{role}": to_arrays(model) for role, model in self.models.items()}
        for number, network in enumerate(self.past):
            groups |= {f"past:{number}:{role}": one for role, one in network.sides.items()}
        progress = np.array([self.done, self.updates, len(self.past)])
        write_atomically(path, pack_arrays(groups | {"run": {"progress": progress}}))

    def resume(self, path):
        latest = load_policy(path.with_suffix(".json"))
        self.names = latest.names
        groups = unpack_arrays(path.read_bytes(), path)
        self.done, updates, n_past = groups["run"]["progress"].tolist()
        for role in self.roles:
            self.models[role] = PPO(
                latest.sides[role], InputStats.identity(latest.sides[role]), self.device
            )
            if updates != self.updates or not load_arrays(
                self.models[role], groups[f"model:{role}"]
            ):
                raise SystemExit(f"{path} is of another run. Delete it, or name other --runs.")
        self.past = [
            Network(self.playbook, self.names, {r: groups[f"past:{n}:{r}"] for r in self.roles})
            for n in range(n_past)
        ]

    def _jobs(self, network, update):
        rng = Random(f"{self.name} update {update}")
        for _ in range(RULESETS_PER_UPDATE):
            rules, chance = self.stream.draw(rng), rng.random()
            opponent, sort = AgentSpec.parse("tactician"), TACTICIAN
            if chance > 1.0 - PAST_SHARE and self.past:
                opponent, sort = AgentSpec("past", rng.choice(self.past)), PAST
            matchups = [Matchup((side,), opponent, sort) for side in rules.sides]
            if chance < self.stream.self_play:
                matchups = [Matchup(tuple(rules.sides), None, LATEST)]
            games = [
                (matchups[n % len(matchups)], rng.getrandbits(50)) for n in range(GAMES_PER_RULESET)
            ]
            yield self.job(rules.recipe, network, games)

    def update(self, model, buffer, progress, rng):
        return model.train_on(buffer, progress, 1 / self.updates, rng)

    def _learn(self, batch):
        update, buffers = batch
        rng, rows = np.random.default_rng(update), {}
        for role, buffer in buffers.items():
            metrics = self.update(self.models[role], buffer, update / self.updates, rng)
            rows[role] = metrics, buffer.returns[buffer.opponent_types == TACTICIAN]
        return rows

    def train_a_while(self):
        """Returns a line for the log."""
        updates = range(self.done, min(self.updates, self.done + UPDATES_PER_SAVE))
        waiting = iter(updates)

        def play(network):
            if (update := next(waiting, None)) is None:
                return None
            return update, by_role(self.workers.run(self._jobs(network, update)))

        rows = list(learn_while_playing(partial(self.network, averaged=False), play, self._learn))
        self.done = updates.stop
        self.past = [*self.past[-7:], self.network()]
        words = [f"{self.name} {self.done}/{self.updates}"]
        for role in self.roles:
            metrics, scores = zip(*(row[role] for row in rows if role in row), strict=True)
            words.append(f"| {role} {np.concatenate(scores).mean():+.3f} against the tactician")
            for name in metrics[-1]:
                words.append(f"{name} {np.mean([one[name] for one in metrics if name in one]):.3f}")
        return " ".join(words)
