"""The figures of docs/benchmark.md: `train` makes the learners' runs, and `report` the page."""
