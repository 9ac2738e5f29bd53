import os

# The suite runs a process on each core, and torch's threads would fight over them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
