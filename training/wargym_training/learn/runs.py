"""A training run's folder: what was asked for, and all that lets it resume."""

from pathlib import Path
from typing import Any, Final, TypedDict

import msgspec
from msgspec import Struct

from wargym.core.errors import UserError, shortened
from wargym.data.files import make_folder, read_document, to_json, write_atomically
from wargym_training.arena.journal import JOURNAL_FILE

RUN_FORMAT: Final = "wargym-run"
RUN_VERSION: Final = 1
RUN_FILE: Final = "run.json"
CHECKPOINT_FILE: Final = "checkpoint.safetensors"


class Request(Struct, kw_only=True):
    """All that decides a run's result."""

    scenario: str
    side: str
    method: str
    opponent: str | None
    steps: int
    seed: int
    settings: dict[str, Any]
    house_rules: Any
    advised: bool = False


class RunResult(TypedDict):
    """The command's JSON document."""

    policy: str
    side: str
    opponent: str
    games: int
    test_games: int
    score: float
    score_ci: tuple[float, float]
    networks: list[str]


class Run(Struct, kw_only=True):
    format: str = RUN_FORMAT
    version: int = RUN_VERSION
    request: Request
    result: RunResult | None = None  # once it has finished

    def save(self, folder: Path) -> None:
        write_atomically(folder / RUN_FILE, to_json(self))


def saved_run(folder: Path) -> Run | None:
    file = folder / RUN_FILE
    return read_document(file, RUN_FORMAT, RUN_VERSION, Run) if file.exists() else None


def open_run(folder: Path, request: Request, resume: bool) -> Run:
    """The run to carry on, or a new one. A run killed before it wrote anything starts again."""
    request = msgspec.json.decode(msgspec.json.encode(request), type=Request)
    make_folder(folder)
    old = saved_run(folder)
    if old is not None and resume:
        for name in Request.__struct_fields__:
            then, now = getattr(old.request, name), getattr(request, name)
            if then != now:
                was, asked = (shortened(to_json(value, 0).strip()) for value in (then, now))
                raise UserError(
                    f"The run in {folder} has {name} {was}, not {asked}. "
                    "Resume it as it was started."
                )
        return old
    if old is not None and old.result is None:
        raise UserError(f"{folder} holds an unfinished run. Add --resume, or name another folder.")
    clear_scaffolding(folder)
    run = Run(request=request)
    run.save(folder)
    return run


def clear_scaffolding(folder: Path) -> None:
    """Remove what only resuming needs, and any draft that a killed run left."""
    for file in [folder / CHECKPOINT_FILE, folder / JOURNAL_FILE, *folder.glob(".*.*.part")]:
        file.unlink(missing_ok=True)
