"""A house rule, with a setting of its own.

wargym match monster-mash --house-rules examples/house_rule.py --set point_blank=9
"""

from wargym import Number, Rule

RANGE = Number("point_blank", 6, 0, 72, "The range within which shots get +1 to hit.", "house")


class PointBlank(Rule):
    id = "house.point-blank"
    text = "Shots at a target within 6 inches get +1 to hit."
    settings = (RANGE,)

    def modify_attack(self, game, attack, volley):
        if not attack.melee and attack.distance <= RANGE.of(game):
            attack.hit_bonus += 1
            game.note(self)
