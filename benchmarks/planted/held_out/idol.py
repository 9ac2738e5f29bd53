from wargym import Mark, Rule, Whole

PAINTED = Mark("war-paint")


class Idol(Rule):
    id = "house.idol"
    text = "Orks who end a move within 3 of the south-west corner daub on war paint: a 2+ save."
    settings = (Whole("war_paint_save", 2, 2, 7, "The invulnerable save that war paint gives."),)
    marks = (PAINTED,)

    def moved(self, game, move):
        unit = move.unit
        if unit.team == 1 and any(m.gap_to(0, game.table.depth) <= 3 for m in unit.models):
            game.mark(unit, PAINTED)
            game.note(self, unit, "daubs on war paint")

    def modify_save(self, game, save):
        if save.unit.has(PAINTED.name):
            save.invulnerable = min(save.invulnerable, self.settings[0].of(game))
