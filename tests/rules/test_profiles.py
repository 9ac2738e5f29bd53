"""The built-in stat lines, against rows typed from the codex tables."""

import pytest

from wargym.data.library import profile, weapon


@pytest.mark.parametrize(
    ("name", "line", "invulnerable", "points", "base"),
    [
        ("ork-boy", (4, 2, 3, 4, 1, 2, 2, 7, 6), 7, 6, 25),
        ("meganob", (4, 2, 4, 4, 2, 3, 3, 7, 2), 7, 40, 40),
        ("conscript", (2, 2, 3, 3, 1, 3, 1, 5, 5), 7, 4, 25),
        ("captain", (6, 5, 4, 4, 3, 5, 3, 10, 3), 4, 100, 25),
        ("terminator", (4, 4, 4, 4, 1, 4, 2, 9, 2), 5, 40, 40),
        ("genestealer", (6, 0, 4, 4, 1, 6, 2, 10, 5), 7, 14, 25),
        ("kabalite-warrior", (4, 4, 3, 3, 1, 5, 1, 8, 5), 7, 9, 25),
        ("carnifex", (3, 3, 9, 6, 4, 1, 4, 7, 3), 7, 160, 60),
        ("wraithlord", (4, 4, 10, 8, 3, 4, 2, 10, 3), 7, 90, 60),
        ("daemon-prince", (7, 5, 6, 5, 4, 5, 4, 10, 3), 5, 110, 60),
    ],
)
def test_a_models_stat_line(name, line, invulnerable, points, base):
    one = profile(name)
    offence = one.ws, one.bs, one.strength
    rest = one.toughness, one.wounds, one.initiative, one.attacks, one.leadership, one.save
    assert offence + rest == line
    assert (one.invulnerable, one.points, one.base) == (invulnerable, points, base)


@pytest.mark.parametrize(
    ("name", "line", "traits"),
    [
        ("lasgun", (24, 3, 7, "rapid-fire", 1), set()),
        ("big-shoota", (36, 5, 5, "assault", 3), set()),
        ("plasma-pistol", (12, 7, 2, "pistol", 1), {"gets-hot"}),
        ("mortar", (48, 4, 6, "heavy", 1), {"blast", "barrage"}),
        ("heavy-psycannon", (24, 7, 4, "heavy", 1), {"large-blast", "rending"}),
        ("stranglethorn-cannon", (36, 6, 5, "assault", 1), {"large-blast", "pinning"}),
    ],
)
def test_a_guns_stat_line(name, line, traits):
    gun = weapon(name)
    assert (gun.range, gun.strength, gun.ap, gun.kind, gun.shots) == line
    assert gun.traits == traits
