"""Rebuild the networks that ship as `pretrained`, in this checkout. Install again to play them.

    python -m benchmarks.pretrain
    python -m benchmarks.pretrain battles --scale 4

An interrupted build carries on where it stopped.
"""

import argparse
import time
from pathlib import Path

import torch

from benchmarks.pretrain.distillation import Distillation
from benchmarks.pretrain.polishing import polished
from benchmarks.pretrain.streams import POLISHES, STREAMS
from benchmarks.pretrain.training import Pretraining
from wargym_training.arena.workers import Workers

SHIPPED = Path(__file__).parents[2] / "agents" / "wargym_agents" / "pretrained"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="*", help=f"of {', '.join(STREAMS)}; by default all")
    parser.add_argument("--scale", type=float, default=1.0, help="times the usual games")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--runs", type=Path, default=Path("runs", "pretrained"))
    parser.add_argument("--out", type=Path, default=SHIPPED)
    args = parser.parse_args()
    torch.set_num_threads(1)
    with Workers(args.workers) as workers:
        for name in args.streams or STREAMS:
            stream, checkpoint = STREAMS[name], args.runs / f"{name}.safetensors"
            sort = Distillation if stream.has_teacher else Pretraining
            run = sort(name, stream, int(stream.games * args.scale), workers, args.device)
            if checkpoint.exists():
                run.resume(checkpoint)
            else:
                run.start()
            while run.done < run.updates:
                line = run.train_a_while()
                run.save(checkpoint)
                print(f"{time.process_time() / 60:.1f} CPU-minutes here:", line, flush=True)
            for shipped, polish in POLISHES.items():
                if polish.stream == name:
                    network = polished(run.network(), polish, args.scale, workers)
                    network.save(args.out / f"{shipped}.json")


if __name__ == "__main__":
    main()
