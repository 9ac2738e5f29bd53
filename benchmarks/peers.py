"""Time each scenario and two battles beside SMAX, MAgent2, OpenSpiel and PettingZoo, on one core.

    python -m venv .peers && .peers/bin/pip install -r benchmarks/peer-requirements.txt
    python benchmarks/peers.py .peers/bin/python

Each entrant lives in a process of its own, and they take short turns, round after round, so that
a machine whose speed drifts treats them alike. A ratio is the median of those of the rounds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time

FREE = {"horde": "free"}
SCENARIOS = {
    "Monster Mash": ("monster-mash", {}),
    "Containment": ("containment", {}),
    "They're Everywhere": ("everywhere", {}),
    "Zombies, free horde": ("zombies", FREE),
    "The Last Stand, free horde": ("last-stand", FREE),
}
BATTLES = {
    f"{points:,}-point battle, full observation": (
        "seize-ground",
        {"red_army": f"space-marines-{points}", "blue_army": f"orks-{points}"},
        "full",
    )
    for points in (750, 1500)
}
SMAX, MAGENT, BACKGAMMON, CONNECT_FOUR = "SMAX 27m_vs_30m", "MAgent2", "backgammon", "connect four"
PEERS = {
    SMAX: ("smax", "27m_vs_30m", 16),
    "SMAX 10m_vs_11m": ("smax", "10m_vs_11m", 64),
    MAGENT: ("magent2", 30),
    BACKGAMMON: ("backgammon",),
    CONNECT_FOUR: ("connect_four",),
}
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
DECISIONS, MODEL_ACTIONS, GAMES = range(3)


def make_burst(name, *arguments):
    if name not in ("batch", "aec"):
        import peer_loops

        return getattr(peer_loops, name)(*arguments)
    from wargym.api.loading import load_ruleset
    from wargym_training.arena.bench import aec_burst, batch_burst

    scenario, settings, *observation = arguments
    burst = batch_burst if name == "batch" else aec_burst
    return burst(load_ruleset(scenario, settings), 0, *observation)


def serve(recipe):
    """An entrant's process: for each number of CPU seconds that it reads, print its rates."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # some peers print as they are imported
    burst = make_burst(*recipe)
    for line in sys.stdin:
        start = time.process_time()
        bursts = [burst()]
        while (spent := time.process_time() - start) < float(line):
            bursts.append(burst())
        rates = [sum(counts) / spent for counts in zip(*bursts, strict=True)]
        print(json.dumps(rates), file=answers, flush=True)


class Entrant:
    def __init__(self, name, python, recipe):
        self.name = name
        self.rounds = []
        self.process = subprocess.Popen(
            [python, __file__, "--serve", json.dumps(recipe)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | ONE_THREAD | {"JAX_PLATFORMS": "cpu", "SDL_VIDEODRIVER": "dummy"},
        )

    def run(self, seconds):
        print(seconds, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"{self.name} failed. Are benchmarks/peer-requirements.txt's pins installed?")
        return json.loads(answer)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def rate(self, count=DECISIONS):
        return statistics.median(rates[count] for rates in self.rounds)

    def over(self, peer, count=DECISIONS):
        pairs = zip(self.rounds, peer.rounds, strict=True)
        ratios = [own[count] / theirs[DECISIONS] for own, theirs in pairs]
        low, middle, high = statistics.quantiles(ratios, n=4, method="inclusive")
        return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def keep_to_one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def show(heads, rows):
    for cells in [heads, ["---", *["--:"] * (len(heads) - 1)], *rows]:
        print(f"| {' | '.join(cells)} |")
    print()


def report(peers, batches, loops):
    rows = [
        [name, *(f"{batch.rate(count):,.0f}" for count in range(3)), f"{loops[name].rate():,.0f}"]
        for name, batch in batches.items()
    ]
    rows += [[name, f"{peer.rate():,.0f}", "", "", ""] for name, peer in peers.items()]
    show(["a second", "decisions", "model actions", "games", "AEC decisions"], rows)
    rows = [
        [
            name,
            batch.over(peers[SMAX], MODEL_ACTIONS),
            batch.over(peers[MAGENT], MODEL_ACTIONS),
            batch.over(peers[BACKGAMMON]),
            loops[name].over(peers[CONNECT_FOUR]),
        ]
        for name, batch in batches.items()
    ]
    show(["times (middle half of rounds)", SMAX, MAGENT, BACKGAMMON, CONNECT_FOUR], rows)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python", help="the interpreter of the peers' environment")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=1.0, help="of CPU time, for each turn")
    args = parser.parse_args()
    if args.rounds < 2 or not args.seconds > 0:
        parser.error("it takes 2 rounds or more, and some time for each turn")
    keep_to_one_core()
    peers = {name: Entrant(name, args.python, recipe) for name, recipe in PEERS.items()}
    games = SCENARIOS | BATTLES
    batches, loops = (
        {name: Entrant(name, sys.executable, [way, *game]) for name, game in games.items()}
        for way in ("batch", "aec")
    )
    entrants = [*batches.values(), *peers.values(), *loops.values()]
    try:
        for entrant in entrants:
            entrant.run(0.0)  # JAX compiles
            entrant.run(args.seconds)
        for number in range(args.rounds):
            print(f"Round {number + 1} of {args.rounds}", file=sys.stderr)
            for entrant in entrants:
                entrant.rounds.append(entrant.run(args.seconds))
    finally:
        for entrant in entrants:
            entrant.stop()
    report(peers, batches, loops)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(json.loads(sys.argv[2]))
    else:
        main()
