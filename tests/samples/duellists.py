"""Agents for the duel, whose options are to wait, trip, strike and (for some rogues) dodge."""

import sys


def strike(view):
    return 2


def lunge(view):
    return 2


def trip(view):
    return 1


def cheat(view):
    return -1


def mumble(view):
    return "strike"


def leave(view):
    sys.exit(3)


def tire(view):
    if view.turn == 2:
        raise ValueError("=1+1 </code><script>x")
    return 2


class Unready:
    def reseed(self, seed):
        if seed:
            raise KeyError("not ready")

    def act(self, view):
        return 2
