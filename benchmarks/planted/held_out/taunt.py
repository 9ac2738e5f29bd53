from wargym import Kind, Mark, Rule, Tag, Whole
from wargym.rules.wounds.casualties import destroy

TAUNTED = Mark("taunted", "turn")


class Taunt(Rule):
    id = "house.taunt"
    text = (
        "In place of shooting, a trooper within 24 may taunt the monster, which rears up. Another "
        "may then throw himself under it with a bomb, and dies. On a 4+ so does the monster."
    )
    settings = (Whole("bomb_on", 4, 2, 7, "The roll on which a bomb kills."),)
    kinds = (Kind("heroics", "near the monster", "fight as usual"),)
    tags = (Tag("taunt", "taunt the monster"), Tag("bomb", "run in with a bomb"))
    marks = (TAUNTED,)

    def before_action(self, game, unit):
        if game.phase == "shooting" and unit.team == 1 and unit.is_free:
            if any(unit.gap(monster) <= 24 for monster in game.force(0)):
                game.ask(self.kinds[0], unit)

    def offer(self, game, unit, decision):
        decision.add(self, self.tags[0])
        if unit.gap(game.units[0]) <= 12:
            decision.add(self, self.tags[1])

    def choose(self, game, unit, decision, option):
        monster, unit.done = game.units[0], True
        if option.tag == "taunt":
            game.mark(monster, TAUNTED)
            return game.note(self, unit, "taunts the monster")
        if monster.has(TAUNTED.name) and game.dice.d6(1) >= self.settings[0].of(game):
            destroy(game, self, monster, "is blown up")
        return destroy(game, self, unit, "sets off his bomb")
