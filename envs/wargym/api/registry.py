"""Versioned ids for every installed scenario."""

from functools import partial

import pettingzoo

from wargym.api.aec import WargymEnv
from wargym.api.loading import scenario_names


def register_scenarios() -> None:
    for name in scenario_names():
        pettingzoo.register("aec", f"wargym/{name.replace('-', '_')}-v0", partial(WargymEnv, name))
