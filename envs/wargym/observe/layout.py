"""Where each number stands in an observation. It is the same in every scenario."""

from typing import Any, Final

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.ruleset import Ruleset

# A ruleset may declare more of each. The observation shows the first.
MAX_COUNTERS: Final = 16
MAX_COLUMNS: Final = 4
MAX_TRAITS: Final = 6

# A feature's name, and a player's words for wanting more of it and less of it.
FEATURES: Final = [
    # These identify an option.
    ("is_pass", "doing nothing", "doing something"),
    ("is_move", "moving", "not moving"),
    ("is_attack", "attacking", "not attacking"),
    ("tag_number", "", ""),
    ("dx", "going east", "going west"),
    ("dy", "going south", "going north"),
    ("target_slot", "", ""),
    # These are estimates of what it leads to.
    ("travel", "going as far as possible", "moving as little as possible"),
    ("enemy_distance", "ending far from the nearest enemy", "ending close to the nearest enemy"),
    ("enemy_close", "getting right up to the enemy", "keeping out of arm's reach"),
    ("objective_distance", "ending far from the objective", "ending close to the objective"),
    ("seen_by", "staying in the enemy's sight", "staying out of the enemy's sight"),
    ("shot_threat", "standing under the enemy's guns", "avoiding the enemy's guns"),
    ("charge_threat", "ending where the enemy can charge", "ending where the enemy cannot charge"),
    ("can_shoot", "ending with a good shot", "ending with no shot"),
    ("can_charge", "ending within charge range", "ending out of charge range"),
    ("cover", "ending in cover", "ending in the open"),
    ("spacing", "spreading out", "bunching up"),
    ("edge_distance", "keeping to the middle of the table", "hugging the table's edge"),
    ("height", "being high up", "being on the ground"),
    ("sheltered", "being inside, safe from attack", "being outside"),
    ("rough", "crossing difficult ground", "avoiding difficult ground"),
    ("damage", "doing the most damage", "doing the least damage"),
    ("finishes", "finishing the target off", "leaving the target alive"),
    ("risk", "taking risks", "risking the fewest wounds"),
    ("target_worth", "going for the costliest target", "going for the cheapest target"),
    ("support", "acting when friends are close to the enemy too", "acting alone"),
    ("cost", "spending freely", "spending little"),
]
SCENARIO_COLUMNS: Final = 28
ROW: Final = 32
IDENTIFYING: Final = 7

IS_PASS: Final = 0
IS_MOVE: Final = 1
IS_ATTACK: Final = 2
TAG_NUMBER: Final = 3
DX: Final = 4
DY: Final = 5
TARGET_SLOT: Final = 6
TRAVEL: Final = 7
ENEMY_DISTANCE: Final = 8
ENEMY_CLOSE: Final = 9
OBJECTIVE_DISTANCE: Final = 10
SEEN_BY: Final = 11
SHOT_THREAT: Final = 12
CHARGE_THREAT: Final = 13
CAN_SHOOT: Final = 14
CAN_CHARGE: Final = 15
COVER: Final = 16
SPACING: Final = 17
EDGE_DISTANCE: Final = 18
HEIGHT: Final = 19
SHELTERED: Final = 20
ROUGH: Final = 21
DAMAGE: Final = 22
FINISHES: Final = 23
RISK: Final = 24
TARGET_WORTH: Final = 25
SUPPORT: Final = 26
COST: Final = 27

# Inches that a distance feature of 1 stands for.
DISTANCE_SCALE: Final = 24.0

CONTEXT: Final = [
    *["bias", "turn", "own_turn", "acting", "seat", "team", "phase", "kind", "option_count"],
    *["table_width", "table_depth", "own_models", "enemy_models", "own_wounds", "enemy_wounds"],
    *["x", "y", "z", "models", "wounds", "locked", "falling_back", "grounded", "moved"],
    *["sheltered", "over"],
    *[f"trait_{number}" for number in range(MAX_TRAITS)],
]
ENTITY: Final = [
    *["is_friend", "is_enemy", "is_terrain", "dx", "dy", "z", "distance", "size", "wounds"],
    *["toughness", "save", "gun_range", "melee", "locked", "hindered", "is_leader"],
]
ENEMY_SLOTS: Final = 8
FRIEND_SLOTS: Final = 4
TERRAIN_SLOTS: Final = 4
ENTITY_SLOTS: Final = 16
ENTITY_SIZE: Final = 16

COUNTERS_AT: Final = 32
ENTITIES_AT: Final = 48
OPTIONS_AT: Final = 304
SIZE: Final = 2352
LAST_ROW: Final = SIZE - ROW
LIMIT: Final = 10.0  # every number lies between minus this and this


def feature_names(rules: Ruleset) -> list[str]:
    """The columns of an option's row, the scenario's own included."""
    columns = [column.name for column in rules.scenario.columns[:MAX_COLUMNS]]
    spare = [f"unused_{index}" for index in range(len(columns), MAX_COLUMNS)]
    return [name for name, _, _ in FEATURES] + columns + spare


def split_observation(vector: Any) -> dict[str, Any]:
    """Views of the parts of one observation, or of a batch of them."""
    lead = vector.shape[:-1]
    return {
        "context": vector[..., :COUNTERS_AT],
        "counters": vector[..., COUNTERS_AT:ENTITIES_AT],
        "entities": vector[..., ENTITIES_AT:OPTIONS_AT].reshape(*lead, ENTITY_SLOTS, ENTITY_SIZE),
        "options": vector[..., OPTIONS_AT:].reshape(*lead, MAX_OPTIONS, ROW),
    }
