"""A They're Everywhere table whose models and blips a test places by hand."""

from tests.table import Table
from wargym.core.terrain import WEST
from wargym.core.units import NOBODY
from wargym.data.library import profile
from wargym.scenarios.everywhere.armies import ATTACKER, DEFENDER
from wargym.scenarios.everywhere.outpost import THE_WALLS, lay_table
from wargym.scenarios.everywhere.revealing import count_blips
from wargym.scenarios.everywhere.secrets import deal_blips


class Ambush(Table):
    """Bare but for the bunker, which is centred on (12, 24). The safe edge is at x = 72."""

    def __init__(self, **settings):
        super().__init__("everywhere", **{"terrain_share": 0} | settings)
        lay_table(self.game)

    def defender(self, name, *places, slot="troops"):
        built = profile(name) if isinstance(name, str) else name
        unit = self.add(DEFENDER, [built.gaining(slot)] * max(1, len(places)), *places)
        unit.edge = WEST
        return unit

    def hidden(self, name="genestealer", count=3):
        return self.add(ATTACKER, [profile(name).gaining("troops")] * count)

    def blip(self, place, squad=NOBODY):
        real = [] if squad is NOBODY else [squad]
        [blip] = deal_blips(self.game, self.game.rule("ev.blip.real"), real, 1 - len(real))
        blip.inside = THE_WALLS
        self.put(blip, place)
        count_blips(self.game)
        return blip

    @property
    def blips(self):
        return [unit for unit in self.game.force(ATTACKER) if unit.has("blip")]

    def winners(self):
        """Count up as if time had run out."""
        self.game.rule("ev.victory").battle_ended(self.game)
        return self.game.outcome.winners
