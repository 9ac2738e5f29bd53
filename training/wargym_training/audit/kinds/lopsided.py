"""`lopsided`: under the learned mixture one side wins too often, or nearly nobody does."""

from typing import Final

from wargym.render.scene import team_names
from wargym_training.audit.case import Case, Claim
from wargym_training.audit.estimates import estimate
from wargym_training.audit.experiments import Arm, Experiment, Test
from wargym_training.audit.gauges import GAUGES
from wargym_training.audit.trials import Trial
from wargym_training.audit.words import recipe_words, subjects

FAIR_MARGIN: Final = 0.15  # either side of an even chance
MOSTLY_DRAWN: Final = 0.8
BEST: Final = "the best play found"


def lopsided_claims(case: Case) -> list[Claim]:
    if not case.study.are_results:
        return []
    sides = case.rules.sides
    drawn, lead = (estimate(GAUGES[gauge](case.survey, "")) for gauge in ("drawn", "lead"))
    claims = [_draws(case, sides[0])] if drawn.mean + drawn.error >= MOSTLY_DRAWN else []
    if drawn.mean < MOSTLY_DRAWN and lead.games and abs(lead.mean) + lead.error >= FAIR_MARGIN:
        if lead.mean < 0 and len(sides) == 1:
            return [*claims, _too_hard(case, sides[0])]
        return [*claims, _too_strong(case, sides[0] if lead.mean > 0 else sides[1])]
    return claims


def _summary(case: Case, side: str) -> tuple[Arm, str, list[str]]:
    """The side's best play cut down to a recipe: as an arm, in words, and what it names."""
    terms, orders = case.summary(side)
    agent = case.league.contest(side).agent(terms, "recipe")
    arm = case.arm("the recipe alone", side, agent, orders, adapts="as-first")
    return arm, recipe_words(case.rules, terms, orders), subjects([*orders, *terms])


def _recipe_check(trial: Trial) -> str:
    if len(trial.arms) < 2:
        return ""
    loss = trial.mean("score") - trial.mean("score", 1)
    warning = ", so the best play knows more than a short recipe can say" * (loss > 0.4)
    return f" By the recipe alone it {trial.showing(1)}{warning}."


def _too_strong(case: Case, side: str) -> Claim:
    summary, recipe, subject = _summary(case, side)

    def evidence(trial: Trial) -> str:
        undecided = trial.mean("drawn") + trial.mean("unfinished")
        rest = f" Nobody wins the other {undecided:.0%} of games." * (undecided >= 0.02)
        return (
            f"With the best play found all round, it wins {trial.effect.words('.0%', 0.5)} of "
            f"{trial.effect.games:,} decided games, where 35% to 65% would be fair.{rest}"
            f"{_recipe_check(trial)}"
        )

    return Claim(
        "lopsided",
        side,
        f"The {side} side wins far more than its share.",
        Experiment(
            side=side,
            arms=[case.arm(BEST, side, adapts="rival"), summary],
            tests=[Test("share of the decided games won, less a half", "lead", FAIR_MARGIN)],
        ),
        evidence,
        recipe,
        subject,
        lambda series: series.results.wins(series.seats) > 0,
        recipe_arm=1,
    )


def _too_hard(case: Case, side: str) -> Claim:
    """One side against bound enemies, which are the ones that gain."""
    summary, recipe, subject = _summary(case, side)
    return Claim(
        "lopsided",
        team_names(case.rules)[1 - case.rules.team_of(side)],
        f"Few wins were found for the {side} side.",
        Experiment(
            side=side,
            arms=[case.arm(BEST, side, adapts="side"), summary],
            tests=[Test("share of the decided games lost, less a half", "deficit", FAIR_MARGIN)],
        ),
        lambda trial: (
            f"The best {side} play found loses {trial.effect.words('.0%', 0.5)} of "
            f"{trial.effect.games:,} decided games, where 35% to 65% would be fair. Better play "
            f"may exist.{_recipe_check(trial)}"
        ),
        recipe,
        subject,
        lambda series: series.results.wins(series.seats) == 0,
        recipe_arm=1,
    )


def _draws(case: Case, side: str) -> Claim:
    summary, recipe, subject = _summary(case, side)
    return Claim(
        "lopsided",
        "all",
        "Nearly every game is a draw.",
        Experiment(
            side=side,
            arms=[case.arm(BEST, side, adapts="rival"), summary],
            tests=[Test("share of games drawn", "drawn", MOSTLY_DRAWN, floor=0.5)],
        ),
        lambda trial: (
            f"With the best play found all round, {trial.effect.words('.0%')} of {trial.games:,} "
            f"games are drawn. The recipe is the {side} side's.{_recipe_check(trial)}"
        ),
        recipe,
        subject,
        lambda series: series.results.drawn,
        recipe_arm=1,
    )
