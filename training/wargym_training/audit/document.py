"""The audit's document: its findings, what the search saw, and what it left out."""

from dataclasses import dataclass

from msgspec.structs import replace

import wargym
from wargym.api.loading import changed_settings
from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.rules.missions.muster import army_notes
from wargym_training.audit.detectors.inversion import intents
from wargym_training.audit.findings import (
    CONFIRMED,
    Audit,
    Coverage,
    Finding,
    OrdersResult,
    Pairing,
    Player,
    RuleImpact,
)
from wargym_training.audit.games.measurements import measurement_of
from wargym_training.audit.games.stored_policies import storable_members
from wargym_training.audit.report.summary import verdict
from wargym_training.audit.ruleset.wording import orders_words
from wargym_training.audit.search.action_stats import OWN
from wargym_training.audit.search.baselines import balance_by_set_up, heatmaps
from wargym_training.audit.strong_play import StrongPlay
from wargym_training.audit.sweep.forces import forces_of
from wargym_training.audit.sweep.survey import Survey
from wargym_training.learn.external import BUILT_IN
from wargym_training.learn.networks import ADAPT


@dataclass(frozen=True)
class Diagnostics:
    """All else that was seen."""

    baselines: list[Pairing]
    against_bots: list[Pairing]
    ranking: list[RuleImpact]
    warnings: list[str]
    not_searched: list[str]


def build_document(
    play: StrongPlay, swept: Survey, findings: list[Finding], diagnostics: Diagnostics
) -> Audit:
    """It also saves each side's player."""
    context = play.context
    sim, rules, config = context.sim, context.rules, context.config
    table, fired = start_game(rules, config.seed).table, sim.fired(rules)
    audit = Audit(
        wargym_version=wargym.__version__,
        scenario=rules.name,
        title=rules.scenario.title or rules.name,
        settings=changed_settings(rules),
        house_rules=rules.recipe.house_fingerprints(),
        army_notes=list(dict.fromkeys([*army_notes(rules), *swept.army_notes])),
        seed=config.seed,
        budget=config.budget_name,
        budget_too_small=not context.is_trusted,
        warnings=diagnostics.warnings,
        method=config.learner.name if config.learner else BUILT_IN if config.evolves else ADAPT,
        games=sim.games,
        steps=sim.steps,
        verdict="",
        findings=sorted(findings, key=lambda finding: finding.status != CONFIRMED),
        scores_are_results=rules.scenario.scores_are_results,
        balance=balance_by_set_up(context.games),
        probes=diagnostics.baselines,
        strength=diagnostics.against_bots,
        payoffs=play.populations.document(),
        curves=[],
        restrictions=_orders_results(play, of_options=True),
        styles=_orders_results(play, of_options=False),
        exploiters=[
            measurement_of(f"what better play gains against the {side} side's player", gain)
            for side, gain in play.exploitability.items()
        ],
        table=(table.width, table.depth),
        places=heatmaps(context.games),
        coverage=[_coverage(rules, rule, int(fired[rule.slot])) for rule in rules.listed],
        not_searched=[*diagnostics.not_searched, *_not_searched(play)],
        forces=forces_of(rules),
        matchups=swept.matchups,
        rulings=swept.rulings,
        first_turn=swept.first_turn,
        margins=swept.margins,
        players={side: _player(play, side) for side in rules.sides},
        rule_ranking=diagnostics.ranking,
    )
    return replace(audit, verdict=verdict(audit))


def _player(play: StrongPlay, side: str) -> Player:
    context, gain = play.context, play.exploitability[side]
    agent = context.agents[side]
    path = context.folder.save_agent(agent, f"{side}-learned")
    members, bots = storable_members(agent)
    is_users = len(members) == 1 and bots.get(0) == agent.name
    pairs = zip(play.populations.weights[side], play.populations.strategies[side], strict=True)
    shares = [(weight, f"{own.agent.name} ({own.origin})") for weight, own in pairs if weight > 0]
    text = ", ".join(f"{words} in {weight:.0%} of games" for weight, words in shares)
    return Player(
        agent=agent.name if is_users else path,
        exploitability=context.exploitability[side],
        ci=(max(0.0, gain.interval[0]), max(0.0, gain.interval[1])),
        games=gain.games,
        text=text if shares[1:] else shares[0][1],
    )


def _coverage(rules: Ruleset, rule: Rule, fired: int) -> Coverage:
    text = f"{rule.text} Ruling: {rule.ruling}" if rule.ruling else rule.text
    return Coverage(rule.id, rules.origin_of(rule), text, fired, rule in rules.active)


def _orders_results(play: StrongPlay, of_options: bool) -> list[OrdersResult]:
    """Each option forced or banned, or else each evasion; by side, the greatest gain first."""
    results = []
    for side, own in play.restricted.items():
        tried = [
            OrdersResult(
                side, " ".join(orders_words(own.rules, orders)), *own.gain(orders), len(series)
            )
            for orders, series in own.series.items()
            if orders and bool(orders[0].tag) == of_options
        ]
        results += sorted(tried, key=lambda result: -result.gain)
    return results


def _not_searched(play: StrongPlay) -> list[str]:
    context, lines = play.context, []
    preset = context.config.preset
    if not play.restricted:
        lines.append("What each option is worth: the budget is too small.")
    elif not context.is_trusted:
        lines.append(
            "Whether a side needs skill, or an option of the base game is always right: the budget "
            "is too small."
        )
    for side, own in play.restricted.items():
        tags = [action.tag for action in own.actions if action.tag and action.priority >= OWN]
        swept = {order.tag for orders in own.series for order in orders}
        if missed := [tag for tag in tags if tag not in swept]:
            lines.append(
                f"Forcing and banning these of the {side} side's options, which are rare or came "
                f"too late for the budget: {', '.join(missed)}."
            )
    lines.append(
        f"More than {preset.max_claims} claims, more than {preset.max_retrained} of them that need "
        f"retraining, and the timing of more than {preset.timed_actions} actions."
    )
    if not any(intents(context, play.restricted)):
        lines.append(
            "Inversions: the scenario does not say which settings are bonuses or penalties."
        )
    if not context.rules.scenario.scores_are_results:
        lines.append("Whether the game is lopsided: its scores are points, and not results.")
    return lines
