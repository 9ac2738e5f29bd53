"""The names that outside programs may rely on. `python -m tests.public_names` saves the list."""

import importlib
from pathlib import Path

import typer

import wargym
import wargym_agents
from wargym.api.registry import gymnasium_id, pettingzoo_id
from wargym_training.cli.main import app

SAVED = Path(__file__).parent / "samples" / "public-names.txt"
PACKAGES = ["wargym", "wargym_agents", "wargym_training"]


def public_names():
    names = [f"python {p}.{name}" for p in PACKAGES for name in importlib.import_module(p).__all__]
    names += [f"hook {name}" for name in _methods(wargym.Rule)]
    names += [f"scenario-hook {name}" for name in _methods(wargym.Scenario)]
    names += [f"agent {name}" for name in wargym_agents.agent_names()]
    for name in wargym.scenario_names():
        names.append(f"scenario {name} {pettingzoo_id(name)} {gymnasium_id(name)}")
    for name, command in typer.main.get_command(app).commands.items():
        spellings = [flag for one in command.params for flag in one.opts + one.secondary_opts]
        flags = [flag for flag in spellings if flag.startswith("--")]
        names += [f"command {name}", *[f"command {name} {flag}" for flag in flags]]
    return sorted(names)


def _methods(sort):
    return [name for name in dir(sort) if name[0] != "_" and callable(getattr(sort, name))]


if __name__ == "__main__":
    SAVED.write_text("\n".join(public_names()) + "\n", "utf-8")
