"""`wargym train` for the methods that make a network. This imports without torch."""

from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Final

import msgspec

from wargym.core.errors import UserError
from wargym_agents.network.file import Network
from wargym_agents.network.player import playbook_for
from wargym_agents.network.weights import compact_names
from wargym_agents.playbook.book import Playbook, Terms
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.stats import standard_error
from wargym_training.learn.adaptation.adapt import Progress, adapt, adapt_all
from wargym_training.learn.best_response import REFERENCE_BOT, TACTICIAN_PRIOR, warm_start
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.experience.rollouts import Matchup
from wargym_training.learn.experience.starting import named_inputs, names_for, network_of, ready_for
from wargym_training.learn.league import require_opposed_sides
from wargym_training.learn.metrics import APPROX_KL, TRAIN, MetricsLogger
from wargym_training.learn.runs import CHECKPOINT_FILE, PLAYBOOK_FILE
from wargym_training.learn.training import (
    TEST_SHARE,
    Saved,
    final_scores,
    logged_response,
    opponent_name,
    provenance_of,
    save_interim,
)

ADAPT: Final = "adapt"
TORCH_METHODS: Final = {"ppo": ["torch"], "sb3": ["torch", "sb3_contrib"]}  # with what each needs
# Without advice, a run first spends this share on playbooks.
PLAYBOOK_SHARE: Final = 0.2
TRIAL_SHARE: Final = 0.15  # of adaptation's, to compare the result with its start
NETWORK_COST: Final = 3.0  # a step of a network's game counts as this many, as it takes as long


def require_trainer(method: str, device: str) -> None:
    """Fail before any game is played, and not after."""
    for package in TORCH_METHODS[method]:
        if find_spec(package) is None:
            raise UserError(
                f"--method {method} needs {package}. In Wargym's folder, run: "
                f'pip install ".[train]". --method {ADAPT} needs nothing more.'
            )
    from wargym_training.learn.ppo.ppo import get_device

    get_device(device)


def network_run_steps(steps: int, advised: bool) -> float:
    """The engine steps that `train_network` really plays on a budget."""
    evolving = 0.0 if advised else PLAYBOOK_SHARE
    return steps * (evolving + (1.0 - evolving) / NETWORK_COST)


def train_network(
    folder: Path,
    arena: Arena,
    side: str,
    opponent: AgentSpec | None,
    steps: int,
    seed: int,
    method: str,
    device: str,
    logger: MetricsLogger,
    advised: bool,
) -> Saved:
    """With no opponent every side learns."""
    rules, seeds = arena.rules, SeedStream(seed)
    if opponent is None:
        require_opposed_sides(rules)
    sides = rules.sides if opponent is None else [side]
    evaluator = Evaluator(arena, side, opponent or AgentSpec.parse(REFERENCE_BOT))
    provenance = provenance_of(arena, opponent, steps, seed, method)
    left = steps * (1.0 - TEST_SHARE - (0.0 if advised else PLAYBOOK_SHARE)) / NETWORK_COST
    if method == ADAPT:
        shipped = _stamped(network_of(AgentSpec.parse("pretrained"), rules), provenance)
        policy = _adapted(
            folder, evaluator, shipped, sides, left * (1.0 - TRIAL_SHARE), seeds, logger
        )
        if _is_worse(evaluator, policy, shipped, left * TRIAL_SHARE, seeds):
            policy, sides = shipped, []
    else:
        from wargym_training.learn.ppo.rounds import Trainer, TrainerConfig

        sort: type[Trainer]
        if method == "sb3":
            from wargym_training.learn.ppo.maskable import MaskableTrainer as sort
        else:
            from wargym_training.learn.ppo.trainer import PPOTrainer as sort

        terms: dict[str, Terms] = dict.fromkeys(sides, TACTICIAN_PRIOR)
        playbook = Playbook(scenario=rules.name, sides=terms, training=provenance)
        if not advised:
            playbook = _evolved(folder, evaluator, playbook, steps, seeds, logger)
        start = _start(evaluator, playbook, method, advised, seeds)
        playbook_for(start.playbook, rules).save(folder / PLAYBOOK_FILE)
        config = TrainerConfig(
            start, sides, evaluator.opponent if len(sides) == 1 else None, left, device
        )
        save = partial(save_interim, folder)
        trainer = sort(arena, config, seeds, logger, folder / CHECKPOINT_FILE, save)
        policy, sides = trainer.learn(), trainer.improved_sides
    policy.save(folder)
    scores = final_scores(evaluator, AgentSpec("policy", policy), steps / NETWORK_COST, seeds)
    return Saved(str(folder), opponent_name(evaluator), scores, arena.games, sides)


def _stamped(network: Network, provenance: dict[str, Any]) -> Network:
    return replace(network, playbook=msgspec.structs.replace(network.playbook, training=provenance))


def _adapted(
    folder: Path,
    evaluator: Evaluator,
    start: Network,
    sides: list[str],
    steps: float,
    seeds: SeedStream,
    logger: MetricsLogger,
) -> Network:
    arena = evaluator.arena
    evaluator.play([AgentSpec("start", start)], seeds.next_game_seeds(4))  # to learn a game's cost

    def callback(progress: Progress) -> None:
        save_interim(folder, progress.network)
        for side, score in progress.scores.items():
            metrics = {"score": score, APPROX_KL: progress.kl}
            logger.record(side, TRAIN, arena.games, arena.steps, metrics)

    if len(sides) > 1:
        return adapt_all(arena, AgentSpec("pretrained", start), steps, seeds, callback)
    return adapt(evaluator, AgentSpec("pretrained", start), steps, seeds, callback)


def _is_worse(
    evaluator: Evaluator, network: Network, start: Network, steps: float, seeds: SeedStream
) -> bool:
    """By a standard error, in paired games."""
    games = seeds.next_game_seeds(evaluator.games_for(steps / 2))
    new, old = (evaluator.narrowed_scores(AgentSpec.parse(one), games) for one in (network, start))
    return bool((new - old).mean() < -standard_error(new - old))


def _evolved(
    folder: Path,
    evaluator: Evaluator,
    blank: Playbook,
    steps: int,
    seeds: SeedStream,
    logger: MetricsLogger,
) -> Playbook:
    """A playbook that never asks the tactician, for each side of `blank`."""
    # A run with a checkpoint has a better policy already, and only goes through evolution again.
    interim = None if (folder / CHECKPOINT_FILE).exists() else folder
    respond, each = logged_response(logger, interim, blank.training), steps / len(blank.sides)
    terms = {}
    for side in blank.sides:
        own = replace(evaluator, side=side)
        warm = warm_start(own, steps, seeds)
        terms[side] = respond(own, warm, [], each * PLAYBOOK_SHARE, seeds).terms
    return msgspec.structs.replace(blank, sides=terms)


def _start(
    evaluator: Evaluator, playbook: Playbook, method: str, advised: bool, seeds: SeedStream
) -> Network:
    """`pretrained`, if the method can learn from that; or else the playbook alone."""
    arena, rules = evaluator.arena, evaluator.rules
    if method == "ppo" and advised:
        shipped = _stamped(network_of(AgentSpec.parse("pretrained"), rules), playbook.training)
        matchups = [Matchup((side,), evaluator.opponent) for side in playbook.sides]
        return ready_for(arena, shipped, named_inputs(arena.rules), matchups, seeds)
    names = names_for([rules], named_inputs(rules))
    if method == "sb3":
        names = compact_names(rules, names.kinds, names.tags)
    start = Network(playbook, names, {})
    evaluator.play([AgentSpec("start", start)], seeds.next_game_seeds(4))  # to learn a game's cost
    return start
