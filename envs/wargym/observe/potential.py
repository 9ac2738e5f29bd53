"""The default potential for shaped rewards."""

from wargym.core.view import View


def wound_balance(view: View) -> float:
    """Its team's wounds against the enemy's that it knows of, from -1 to +1."""
    own = enemy = 0
    for unit in view.units:
        if unit.gone:
            continue
        if unit.team == view.team:
            own += unit.wounds
        elif unit.team == 1 - view.team:
            enemy += unit.wounds
    return (own - enemy) / max(1, own + enemy)
