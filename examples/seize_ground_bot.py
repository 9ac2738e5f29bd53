"""A Seize Ground bot that reads only the board, which docs/board.md explains.

wargym match seize-ground --agent red=examples/seize_ground_bot.py:Holder --agent blue=greedy
"""


class Holder:
    """Troops share out the markers and sit on them. Other units look for a shot."""

    def act(self, view):
        board = view.board
        unit = board.unit
        if unit is None or unit.position is None:
            return self.set_up(board)
        if board.kind in ("move", "run", "consolidate"):
            places = [o for o in board.options if o.tag.startswith(("pass", "move."))]
            places = [o for o in places if not o.is_spread] or board.options
            marker = self.marker_for(board, unit)
            return max(places, key=lambda option: self.score_place(board, option, marker))
        if board.kind in ("shoot", "charge"):
            return max(board.options, key=lambda option: self.score_attack(board, option))
        if board.kind == "disembark":
            return board.options[-1]
        return 0

    def set_up(self, board):
        """It keeps nothing in reserve, and deploys near a marker."""
        places = [option for option in board.options if option.position]
        if board.kind != "deploy" or not places:
            return 0
        return min(
            places, key=lambda o: min(board.distance(o.position, m) for m in board.objectives)
        )

    def marker_for(self, board, unit):
        """The nearest pair of a squad and a marker is matched first. None if it gets no marker."""
        pairs = [(u, m) for m in board.objectives for u in board.friends if u.id in m.claimant_ids]
        pairs.sort(key=lambda pair: board.distance(*pair))
        while pairs:
            squad, marker = pairs[0]
            if squad.id == unit.id:
                return marker
            pairs = [(u, m) for u, m in pairs if u is not squad and m is not marker]
        return None

    def score_place(self, board, option, marker):
        there, unit = board.if_moved(board.unit, option.position), board.unit
        nearest = sorted(board.enemies, key=lambda enemy: there.distance(unit, enemy))[:2]
        shot = max((there.expected_damage(unit, enemy) for enemy in nearest), default=0.0)
        if marker:
            return shot - max(0.0, there.distance(unit, marker) - marker.reach + 1)
        wanted = [m for m in board.objectives if m.held_by != "friend"] or board.objectives
        return shot - 0.03 * board.turn * min(there.distance(unit, m) for m in wanted)

    def score_attack(self, board, option):
        if option.tag == "charge":
            struck_back = board.expected_melee_damage(option.target, board.unit)
            return board.expected_melee_damage(board.unit, option.target) - struck_back
        return 0.01 if option.tag == "run" else board.damage_of(option)
