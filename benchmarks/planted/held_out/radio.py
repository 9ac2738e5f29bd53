from wargym import Rule, Whole
from wargym.core.profiles import Weapon
from wargym.rules.wounds.casualties import mishap, wound_model

MORTAR = Weapon("mortar", kind="heavy")


class Radio(Rule):
    id = "house.radio"
    text = (
        "If the squad leader is inside a building as the Troops' turn ends, he radios for mortar "
        "fire, which wounds the monster on a 3+ with no armour save."
    )
    settings = (Whole("mortar_on", 3, 2, 7, "The roll on which the mortar wounds."),)

    def turn_ended(self, game):
        if game.active == 1 and any(u.lead.is_leader and u.inside >= 0 for u in game.force(1)):
            for monster in game.force(0) if game.dice.d6(1) >= self.settings[0].of(game) else []:
                game.note(self, monster, "is hit by a mortar")
                wound_model(game, monster, monster.lead, mishap(MORTAR, True))
