from wargym import Counter, Rule, Whole

SPRUNG = Counter("ambush_sprung", "the turn in which the Troops first fired", 4)


class Ambush(Rule):
    id = "house.ambush"
    text = "If the Troops fire no shot before turn 3, their shots ignore the monster's armour."
    settings = (Whole("ambush_turn", 3, 1, 40, "The turn until which they must hold their fire."),)
    counters = (SPRUNG,)

    def modify_attack(self, game, attack, volley):
        if attack.unit.team == 1 and not attack.melee:
            if not game.count(SPRUNG) and not game.planning:
                game.set_count(SPRUNG, game.turn)
            if game.count(SPRUNG) >= self.settings[0].of(game):
                attack.ap = 1
                game.note(self)
