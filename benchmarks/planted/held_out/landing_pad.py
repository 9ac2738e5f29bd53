from wargym import Counter, Rule, Whole

SIGNALS = Counter("signals", "turns spent signalling from the landing pad", 3)


class LandingPad(Rule):
    id = "house.landing-pad"
    text = (
        "There is a landing pad at the middle of the north edge. If a Marine is within 4 of it as "
        "two game turns end, a gunship lifts the players out, and they win."
    )
    settings = (Whole("signals_needed", 2, 1, 40, "The turns that it takes to call the gunship."),)
    counters = (SIGNALS,)

    def round_ended(self, game):
        if any(unit.lead.gap_to(game.table.width / 2, 0) <= 4 for unit in game.force(0)):
            game.add_count(SIGNALS)
            game.note(self)
        if game.count(SIGNALS) >= self.settings[0].of(game):
            game.finish(self, 0, "The gunship lifts the players out.", [1.0, 0.5])
