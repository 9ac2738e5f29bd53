"""The picture of a learning curve."""

import io
from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np

Curve = Sequence[tuple[int, float]]  # games played, and the score

STYLES: Final = {
    "evolve": ("#0072b2", ".-", "evolution"),
    "practice": ("#d55e00", ".-", "PPO rollouts"),
    "learner": ("#009e73", ".-", "your learner"),
    "trial": ("#333333", "o", "evaluation"),
}
MAX_POINTS: Final = 30  # of one curve; more are averaged


def curve_picture(curves: Mapping[str, Mapping[str, Curve]]) -> bytes:
    """A PNG of curves by side and then by stage, with a panel for each side."""
    from matplotlib.figure import Figure  # slow to import, and most commands draw nothing

    figure = Figure((8.2, 2.9 * len(curves)), layout="constrained")
    panels = figure.subplots(len(curves), sharex=True, squeeze=False)[:, 0]
    for axes, (side, stages) in zip(panels, curves.items(), strict=True):
        for stage, curve in stages.items():
            colour, marks, label = STYLES[stage]
            bins = np.array_split(np.array(curve), min(len(curve), MAX_POINTS))
            games, scores = np.transpose([points.mean(axis=0) for points in bins])
            axes.plot(games, scores, marks, color=colour, label=label)
        axes.set_title(f"{side}, against its opponents of the time", loc="left", parse_math=False)
        axes.set_ylabel("mean score")
        axes.grid(color="#e4e4e4")
        axes.legend()
    panels[-1].set(xlabel="games played", xlim=(0, None))
    panels[-1].xaxis.set_major_formatter("{x:,.0f}")
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()
