"""From a claim that has been judged to a finding, with its replay, policy and experiment."""

import numpy as np

from wargym.render.moments import moment_of
from wargym.render.replay import Replay
from wargym_training.audit.blame import causes, rules_involved
from wargym_training.audit.confirm import Judged
from wargym_training.audit.dossier import Dossier
from wargym_training.audit.figures import figures_of, showings_of
from wargym_training.audit.findings import CONFIRMED, LEAD, Finding
from wargym_training.audit.study import Study
from wargym_training.audit.words import sentence, tag_words


def _typical_game(judged: Judged) -> tuple[int, int]:
    """The training run and seed of a game of middling length, among those that show the claim."""
    games: list[tuple[bool, int, int, int]] = []
    for run, series in enumerate(judged.trial.arms[judged.claim.replay_arm]):
        if len(series):
            results, shows = series.results, judged.claim.shows(series).tolist()
            games += zip(
                shows, results.steps.tolist(), [run] * len(series), results.seeds, strict=True
            )
    showing = sorted([game for game in games if game[0]] or games)
    return showing[len(showing) // 2][2:]


def _moment(judged: Judged, replay: Replay) -> int:
    claim = judged.claim
    turn = claim.turn
    if claim.kind in ("stall", "farm"):  # the start of the longest spell with no model lost
        losses = np.unique(
            [0, *(e.turn for e in replay.events if e.removed), replay.events[-1].turn]
        )
        turn = int(losses[np.argmax(np.diff(losses))]) + 1 if len(losses) > 1 else 1
    subject = claim.subject if claim.kind not in ("lopsided", "trivial", "stall") else ()
    return moment_of(replay, subject[:1], claim.experiment.side, turn)


def _answer(study: Study, judged: Judged) -> str:
    if not judged.answers:
        return ""
    rival = study.rival(judged.claim.experiment.side)
    best, count = max(judged.answers, key=lambda a: a.after - a.before), len(judged.answers)
    searches = "A fresh search" if count == 1 else f"The best of {count} fresh searches"
    opening = f"{searches} for the {rival} side, of {best.games:,} games,"
    if best.after <= best.before:
        return f"{opening} found nothing better than its earlier play."
    shifts = " and ".join(
        f'"{tag_words(study.rules, tag)}" {after:.1f} times a game (it was {before:.1f})'
        for tag, before, after in best.shifts
    )
    return (
        f"{opening} lifted its mean score from {best.before:+.2f} to {best.after:+.2f}."
        f"{f' It now chooses {shifts}.' if shifts else ''} The figures are against that answer."
    )


def write_up(study: Study, dossier: Dossier, judged: Judged, name: str, steps: float) -> Finding:
    """`steps` are for finding its cause among the designer's own changes."""
    claim, trial = judged.claim, judged.trial
    experiment, side = trial.experiment, trial.experiment.side
    run, seed = _typical_game(judged)
    agents = experiment.arms[claim.replay_arm].agents(side, run)
    rules = trial.arms[claim.replay_arm][run].rules
    path, replay = dossier.save_replay(rules, agents, seed, name)
    blamed = causes(study, judged, steps) if judged.confirmed else []
    involved = rules_involved(judged, replay, blamed)
    settings = [name for _, names in blamed for name in names if name in study.rules.declared]
    recipe = claim.experiment.arms[claim.recipe_arm].agents(side)[side]
    policy = dossier.save_agent(recipe, f"{name}-recipe")
    rival, figures = study.rival(side), figures_of(trial)
    facing = ["--agent", f"{side}={dossier.folder / policy}"]
    evidence = [claim.evidence(trial), *(sentence(why) for why, _ in blamed)]
    if judged.p_value is None:
        evidence.append("This is a first look: the budget did not reach to a test.")
    return Finding(
        kind=claim.kind,
        side=claim.side,
        status=CONFIRMED if judged.confirmed else LEAD,
        title=claim.title if judged.confirmed else f"Suspected, but not shown: {claim.title}",
        subject=list(
            dict.fromkeys(
                [
                    *(rule.id for rule in involved),
                    *claim.subject,
                    *settings,
                ]
            )
        ),
        measure=figures[0].measure,
        effect=figures[0].effect,
        ci=figures[0].ci,
        games=figures[0].games,
        evidence=" ".join(evidence),
        recipe=claim.recipe,
        name=name,
        counter=_answer(study, judged),
        p_value=judged.p_value,
        figures=figures,
        player=side,
        showings=showings_of(trial),
        rules=involved,
        replay=path,
        moment=_moment(judged, replay),
        policy=policy,
        reproduce=dossier.save_experiment(experiment, name),
        play=dossier.play_command(rival, facing) if rival else "",
        take_over=dossier.take_over_command(path, dossier.agent_words(agents, name)),
    )
