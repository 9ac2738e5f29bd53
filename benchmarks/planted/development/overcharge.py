from wargym import Kind, Mark, Rule, Tag, Whole
from wargym.rules.wounds.casualties import destroy

HOT, BLESSED = Mark("overcharged", "turn"), Mark("blessed", "turn")


class Overcharge(Rule):
    id = "house.overcharge"
    text = "Marines may overcharge their guns for 3 more shots each. They then blow up on a 2+."
    settings = (Whole("overcharge_shots", 3, 0, 6, "The shots that overcharging adds."),)
    kinds = (Kind("overcharge", "about to shoot", "fire as usual"),)
    tags = (Tag("overcharge", "overcharge its guns"),)
    marks = (HOT,)

    def before_action(self, game, unit):
        if game.phase == "shooting" and unit.team == 0 and unit.is_free:
            game.ask(self.kinds[0], unit)

    def offer(self, game, unit, decision):
        decision.add(self, self.tags[0])

    def choose(self, game, unit, decision, option):
        game.mark(unit, HOT)
        game.note(self, unit, "overcharges its guns")

    def ready_shot(self, game, attack):
        if attack.shots and attack.unit.has(HOT.name):
            attack.shots += self.settings[0].of(game)

    def phase_ended(self, game):
        for unit in game.force(0) if game.phase == "shooting" else []:
            if unit.has(HOT.name) and not unit.has(BLESSED.name) and game.dice.d6(0) >= 2:
                destroy(game, self, unit, "blows up")


class Litany(Rule):
    id = "house.litany"
    text = "Marines may give up their move to bless their guns, which cannot misfire that turn."
    kinds = (Kind("litany", "about to move", "move as usual"),)
    tags = (Tag("litany", "bless its guns"),)
    marks = (BLESSED,)

    def before_action(self, game, unit):
        if game.phase == "movement" and unit.team == 0 and unit.is_free:
            game.ask(self.kinds[0], unit)

    def offer(self, game, unit, decision):
        decision.add(self, self.tags[0])

    def choose(self, game, unit, decision, option):
        unit.done = True
        game.mark(unit, BLESSED)
        game.note(self, unit, "blesses its guns")
