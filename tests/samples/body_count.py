"""A house rule in plain Python, with a setting, a counter, a mark and a decision of its own."""

from wargym import Counter, Kind, Mark, Rule, Tag, Whole

BODIES = Counter("bodies", "bodies")
BOUNTY = Whole("bounty", 1, 0, 100, "What each body counts for.", "house")
BOASTED = Mark("boasted")
BOAST = Kind("boast", "able to boast", "keep quiet")
SHOUT = Tag("boast", "boast")


class BodyCount(Rule):
    id = "house.body-count"
    text = "The slain are counted, and each turn one unit may boast."
    settings = (BOUNTY,)
    counters = (BODIES,)
    marks = (BOASTED,)
    kinds = (BOAST,)
    tags = (SHOUT,)

    def slain(self, game, unit, model, wound):
        game.add_count(BODIES, BOUNTY.of(game))
        game.note(self)

    def turn_started(self, game):
        game.then(self, "ask")

    def run(self, game, unit, step):
        for own in game.force(game.active)[:1]:
            game.ask(BOAST, own)

    def offer(self, game, unit, decision):
        decision.add(self, SHOUT)

    def choose(self, game, unit, decision, option):
        game.mark(unit, BOASTED)
        game.add_count(BODIES, 100)
