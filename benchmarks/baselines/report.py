"""Add results to results.json, and rewrite the tables and curves of docs/benchmark.md from it.

python -m benchmarks.baselines.report pretrained             # scores that agent on every task
python -m benchmarks.baselines.report --runs runs/baselines  # takes in what `train` has saved
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from docs.generate import DOCS, table
from wargym_training.benchmark import TASKS

RESULTS = Path(__file__).with_name("results.json")
PAGE, PICTURE = DOCS / "benchmark.md", DOCS / "benchmark.png"
LEARNERS = {"maskable-ppo": ("MaskablePPO", "#0072b2"), "full-ppo": ("full PPO", "#d55e00")}
BOT_LINES = {"random": ":", "greedy": "-.", "tactician": "--"}
CURVE_POINTS = 12


def score_agent(spec, workers):
    command = [sys.executable, "-m", "wargym_training.cli", "benchmark", spec, "--json"]
    output = subprocess.check_output(command + ["--workers", workers] * bool(workers))
    tasks = json.loads(output)["tasks"]
    scores = {name: rounded([s["mean_score"], *s["score_ci"]]) for name, s in tasks.items()}
    return dict.fromkeys(TASKS) | scores  # None for a task that it cannot play


def rounded(numbers):
    return np.round(numbers, 3).tolist()


def read_run(file):
    """The run's name and its result, with the rollouts of its curve pooled into a few points."""
    run = json.loads(file.read_text())
    groups = np.array_split(np.array(run["curve"]), CURVE_POINTS)
    curve = [[round(g[:, 0].mean()), rounded(g[:, 2].sum() / g[:, 1].sum())] for g in groups]
    return file.stem, run | {"curve": curve, "score_ci": rounded(run["score_ci"])}


def runs_by_task(results):
    found = {}
    for run in sorted(results["runs"].values(), key=lambda run: run["seed"]):
        found.setdefault(run["task"], {name: [] for name in LEARNERS})[run["learner"]].append(run)
    return {name: found[name] for name in TASKS if name in found}


def tasks_table(_):
    rows = [
        [f"`{t.name}`", t.summary, f"`{t.test.opponent}`" if t.test.opponent else "the rules"]
        + [f"{t.steps:,}"]
        for t in TASKS.values()
    ]
    return table(["task", "game", "opponent", "steps"], rows)


def agents_table(results):
    def cell(scores, task):
        if scores.get(task):
            return "{:+.2f} [{:+.2f}, {:+.2f}]".format(*scores[task])
        return "cannot play it" if task in scores else "not measured"

    agents = results["agents"]
    rows = [[f"`{name}`", *(cell(one, name) for one in agents.values())] for name in TASKS]
    return table(["task", *(f"`{spec}`" for spec in agents)], rows)


def learners_table(results):
    rows = [
        [
            f"`{task}`",
            LEARNERS[learner][0],
            str(len(runs)),
            f"{np.mean([run['mean_score'] for run in runs]):+.2f}",
            ", ".join(f"{run['mean_score']:+.2f}" for run in runs),
            f"{np.mean([run['cpu_seconds'] for run in runs]):.0f}",
        ]
        for task, learners in runs_by_task(results).items()
        for learner, runs in learners.items()
        if runs
    ]
    columns = ["task", "learner", "seeds", "mean score", "by seed", "CPU-seconds to train"]
    return table(columns, rows)


def page(results):
    """The page's text as it should be."""
    text = PAGE.read_text("utf-8")
    blocks = {"tasks": tasks_table, "agents": agents_table, "learners": learners_table}
    pattern = r"<!-- (\w+) -->.*?<!-- /\1 -->"

    def filled(found):
        return f"<!-- {found[1]} -->\n\n{blocks[found[1]](results)}\n\n<!-- /{found[1]} -->"

    return re.sub(pattern, filled, text, flags=re.DOTALL)


def draw_curves(results):
    tasks = runs_by_task(results)
    figure = Figure((10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(tasks), sharey=True, squeeze=False)[0]
    for axes, (task, learners) in zip(panels, tasks.items(), strict=True):
        for learner, runs in learners.items():
            label, colour = LEARNERS[learner]
            for run in runs:
                steps, scores = np.transpose(run["curve"])
                axes.plot(steps / 1000, scores, color=colour, label=label, linewidth=1.2)
        for bot, style in BOT_LINES.items():
            score = results["agents"][bot][task][0]
            axes.axhline(score, color="#555555", linestyle=style, linewidth=1, label=bot)
        axes.set(title=task, xlabel="thousands of steps", xlim=(0, TASKS[task].steps / 1000))
    panels[0].set(ylabel="mean score in training", ylim=(-1.05, 1.05))
    lines = {line.get_label(): line for line in panels[0].lines}
    figure.legend(handles=lines.values(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(PICTURE, dpi=100)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("agents", nargs="*", metavar="SPEC")
    parser.add_argument("--runs", type=Path, metavar="FOLDER")
    parser.add_argument("--workers")
    args = parser.parse_args()
    results = json.loads(RESULTS.read_text())
    if args.runs:
        results["runs"] |= map(read_run, sorted(args.runs.glob("*.json")))
    results["agents"] |= {spec: score_agent(spec, args.workers) for spec in args.agents}
    RESULTS.write_text(json.dumps(results) + "\n")
    PAGE.write_text(page(results), "utf-8")
    draw_curves(results)


if __name__ == "__main__":
    main()
