"""The benchmark: fixed tasks on which agents and learning algorithms can be compared."""

from wargym_training.benchmark.suite import TASKS, get_task
from wargym_training.benchmark.task import Score, Split, Task

__all__ = ["TASKS", "Score", "Split", "Task", "get_task"]
