"""How a sensible hobbyist plays Monster Mash."""

from typing import Final, final

from wargym.core.view import Policy, View
from wargym.observe.layout import DAMAGE, FINISHES, IS_PASS, RISK, SCENARIO_COLUMNS, TARGET_WORTH
from wargym_agents.scoring import Taste

NEAR_EXPLOSIVE: Final = SCENARIO_COLUMNS
IN_FEAR_RANGE: Final = SCENARIO_COLUMNS + 1
NEAR_BUILDING: Final = SCENARIO_COLUMNS + 2
FROM_FLANKS: Final = SCENARIO_COLUMNS + 3

KILL: Final = Taste({DAMAGE: 4.0, FINISHES: 0.5, TARGET_WORTH: 0.5, RISK: -2.0, IS_PASS: 0.05})


@final
class MonsterMashTactician(Policy):
    def act(self, view: View) -> int:
        return KILL.pick(view)
