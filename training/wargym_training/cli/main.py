"""The entry point: it gathers the commands, and turns a user's mistake into one message."""

import io
import sys
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from typing import Annotated, Final

import typer

from wargym import __version__
from wargym.api.build import COMPILED
from wargym.core.errors import UserError
from wargym.render.text import printable
from wargym_training.cli import army, audit, balance, benchmark, compare, reproduce, train
from wargym_training.cli.games import bench, match, play, replay, tournament
from wargym_training.cli.output import only_the_document
from wargym_training.cli.scenarios import check, mission, new, rerun, rules

USER_MISTAKE: Final = 2
INTERRUPTED: Final = 130

app = typer.Typer(
    help="Play, learn and audit fan-made tabletop wargame scenarios.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: Final[list[Callable[..., None]]] = [
    audit.audit,
    reproduce.reproduce,
    compare.compare,
    balance.balance,
    new.new,
    mission.mission,
    rules.rules,
    army.army,
    match.match,
    tournament.tournament,
    train.train,
    benchmark.benchmark,
    replay.replay,
    play.play,
    bench.bench,
    check.check,
    rerun.rerun,
]
for command in COMMANDS:
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"wargym {__version__} ({'compiled' if COMPILED else 'interpreted'})")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the terminal cannot show is no error
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        with only_the_document() if "--json" in sys.argv else nullcontext():
            app()
    except UserError as error:
        print("Error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(USER_MISTAKE)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
