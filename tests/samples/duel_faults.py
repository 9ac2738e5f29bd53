"""House rules for the duel, each of which plants one kind of fault when its setting is on."""

from wargym import Counter, Kind, Rule, Switch, Tag, Whole

BOUT = Kind("bout", "duelling", "wait")
BREATH = Counter("breath", "breath", scale=6.0, each="rogue")
CURSED = Counter("cursed", "the knight is cursed", scale=1.0)


class Planted(Rule):
    def applies(self, settings):
        return bool(settings[self.settings[0].name])


class Thrust(Planted):
    id = "fault.thrust"
    text = "The knight may thrust, which hits on a set roll."
    settings = (Whole("thrust_needs", 0, 0, 7, "The roll that a thrust needs; 0 is no thrust."),)
    kinds = (BOUT,)
    tags = (Tag("thrust", "thrust"),)

    def offer(self, game, unit, decision):
        if unit.team == 0:
            decision.add(self, self.tags[0])

    def choose(self, game, unit, decision, option):
        game.note(self)
        if game.dice.d6(0) >= self.settings[0].of(game):
            game.finish(self, 0, "A thrust.")


class Breath(Planted):
    id = "fault.breath"
    text = "The rogue gains a breath for each turn that it ends dodging."
    settings = (Switch("breath", False, "Whether the rogue gains breath."),)
    counters = (BREATH,)

    def turn_ended(self, game):
        if game.active == 1 and game.units[1].has("dodged"):
            game.add_count(BREATH, 1, 1)
            game.note(self)


class Ambush(Planted):
    id = "fault.ambush"
    text = "The rogue may spring an ambush, which wins from the third turn, and loses before."
    settings = (Switch("ambush", False, "Whether the rogue may ambush."),)
    kinds = (BOUT,)
    tags = (Tag("ambush", "spring the ambush"),)

    def offer(self, game, unit, decision):
        if unit.team == 1:
            decision.add(self, self.tags[0])

    def choose(self, game, unit, decision, option):
        game.finish(self, int(game.turn >= 3), "An ambush.")


class Fury(Planted):
    id = "fault.fury"
    text = "The knight's penalty enrages him: he wins at the end of his turn on that or less."
    settings = (Whole("knight_penalty", 0, 0, 6, "The knight's penalty."),)

    def turn_ended(self, game):
        if game.active == 0 and game.dice.d6(0) <= self.settings[0].of(game):
            game.finish(self, 0, "Fury.")


class Curse(Planted):
    id = "fault.curse"
    text = "One duellist is cursed at the set-up, and loses after the first turn."
    settings = (Switch("curse", False, "Whether there is a curse."),)
    counters = (CURSED,)

    def set_up(self, game):
        game.set_count(CURSED, game.dice.roll_off())

    def turn_ended(self, game):
        game.finish(self, game.count(CURSED), "The curse.")


class Salute(Planted):
    id = "fault.salute"
    text = "The duellists salute."
    settings = (Switch("salute", False, "Whether they salute."),)

    def turn_started(self, game):
        game.note(self)
