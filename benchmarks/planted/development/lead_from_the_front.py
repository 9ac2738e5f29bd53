from wargym import Counter, Rule, Whole

KILL_POINTS = Counter("red_kill_points", ""), Counter("blue_kill_points", "")


class LeadFromTheFront(Rule):
    id = "house.lead-from-the-front"
    text = "An HQ who ends his side's turn alone in the enemy's half earns 2 kill points."
    settings = (Whole("daring_points", 2, 0, 6, "The kill points that a lone HQ earns."),)

    def turn_ended(self, game):
        for unit in game.force(game.active):
            if unit.has("hq") and len(unit.models) == 1 and unit.edge >= 0:
                if game.table.distance_to(unit.edge, *unit.centre()) > game.table.depth / 2:
                    game.add_count(KILL_POINTS[unit.team], self.settings[0].of(game))
                    game.note(self, unit, "leads from the front")
