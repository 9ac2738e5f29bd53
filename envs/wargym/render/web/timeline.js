// A game's events, and the table as it stood after any one of them. That index is a "moment".

const KEYFRAME_EVERY = 100;
const SET_UP = "set-up";

const isHidden = (model) => model.words.includes("unknown");
const passengersOf = (aboard, transport) => [...aboard.keys()].filter((unit) => aboard.get(unit) === transport);

class Timeline {
  /** `holdings` has each moment at which a marker changed hands, with who then held each. Only the play page knows them. */
  constructor(replay, events, holdings = []) {
    this.holdings = holdings;
    this.replay = replay;
    this.events = events;
    this.last = events.length - 1;
    // Deployment zones are chosen before anything is put down.
    const firstDown = events.findIndex(({ models }) => models);
    this.zonesChosen = firstDown < 0 ? this.last : this.actionStart(firstDown) - 1;
    this.keyframes = [];
    this.fallen = [];
    this.secrets = [];
    this.turns = [];
    this.playerTurns = []; // each has the events after the moment `from`, up to and with `to`
    this.woundsLost = [[], []]; // by team, so far at each moment
    const lost = [0, 0];
    const state = { models: new Map(), lines: new Map(), aboard: new Map(), counters: {}, table: null };
    events.forEach((event, at) => {
      if (at % KEYFRAME_EVERY === 0) this.keyframes.push(Timeline.copy(state));
      for (const id of event.slain ?? []) {
        if (state.models.has(id)) this.fallen.push({ ...state.models.get(id), at });
      }
      const left = new Map([...(event.models ?? []).map(([id, , , , , wounds]) => [id, wounds]), ...(event.slain ?? []).map((id) => [id, 0])]);
      for (const [id, wounds] of left) {
        const was = state.models.get(id);
        if (was && !isHidden(was)) lost[was.team] += Math.max(0, was.wounds - Math.max(0, wounds));
      }
      lost.forEach((total, team) => this.woundsLost[team].push(total));
      this.apply(state, at);
      if (event.known_to >= 0) this.secrets.push(at);
      const name = event.phase === SET_UP ? "Set-up" : `Turn ${event.turn}`;
      if (name !== this.turns.at(-1)?.name) this.turns.push({ name, at });
      const own = event.phase === SET_UP ? "set-up" : `${capital(replay.teams[event.team])}'s turn ${event.turn}`;
      if (own !== this.playerTurns.at(-1)?.name) this.playerTurns.push({ name: own, from: at - 1 });
      this.playerTurns.at(-1).to = at;
    });
  }

  static copy({ models, lines, aboard, counters, table }) {
    return { models: new Map(models), lines: new Map(lines), aboard: new Map(aboard), counters, table };
  }

  apply(state, at) {
    const event = this.events[at];
    for (const [id, unit, x, y, z, wounds, words] of event.models ?? []) {
      const [name, radius, full] = this.replay.cast[id];
      state.aboard.delete(unit);
      const stance = /facing=(\d+) length=([\d.]+)/.exec(words);
      state.models.set(id, {
        id, unit, x, y, z, wounds, name, radius, full,
        team: this.unitTeam(unit),
        words: words.split(" ").filter((word) => word && !word.includes("=")),
        facing: stance ? (stance[1] * TAU) / 360 : null,
        half: stance ? stance[2] / 2 : 0,
      });
    }
    if (event.text.startsWith("boards ")) state.aboard.set(event.unit, this.unitNamed(event.text.slice("boards ".length), this.unitTeam(event.unit)));
    for (const id of event.removed ?? []) state.models.delete(id);
    for (const id in event.profiles) state.lines.set(+id, this.replay.statlines[event.profiles[id]]);
    if (event.counters) state.counters = { ...state.counters, ...event.counters };
    state.table = this.replay.tables[at] ?? state.table;
  }

  /** Moment -1 is the bare table. */
  stateAt(moment) {
    const frame = Math.floor(Math.max(0, moment) / KEYFRAME_EVERY);
    const state = Timeline.copy(this.keyframes[frame]);
    for (let at = frame * KEYFRAME_EVERY; at <= moment; at++) this.apply(state, at);
    state.table ??= this.replay.tables[0] ?? { width: 48, depth: 48, pieces: [] };
    return state;
  }

  factsOf(playerTurn) {
    return (playerTurn.facts ??= new Tally(this, playerTurn).facts);
  }

  holdersAt(moment) {
    return this.holdings.findLast(([at]) => at <= moment)?.[1] ?? {};
  }

  unitName(id) {
    return this.replay.units[id]?.[0] ?? "";
  }

  unitNamed(name, team) {
    return +Object.keys(this.replay.units).find((id) => this.unitName(id) === name && this.unitTeam(id) === team);
  }

  unitTeam(id) {
    return this.replay.units[id]?.[1] ?? 0;
  }

  actionStart(moment) {
    return this.replay.actionStarts[Math.max(0, lastAtMost(this.replay.actionStarts, moment))];
  }

  actionEnd(moment) {
    return (this.replay.actionStarts[lastAtMost(this.replay.actionStarts, moment) + 1] ?? this.events.length) - 1;
  }

  turnAt(moment) {
    return lastAtMost(this.turns.map((turn) => turn.at), moment);
  }

  /** Milliseconds to play a run of events at normal speed; 0 if there is nothing to see. */
  duration(from, to) {
    let longest = 0;
    for (let at = from; at <= to; at++) {
      const event = this.events[at];
      const setting = event.phase === SET_UP;
      if (event.traces) longest = Math.max(longest, 800);
      if (event.models || event.removed) longest = Math.max(longest, setting ? 200 : 450);
      if (event.dice || at in this.replay.tables) longest = Math.max(longest, setting ? 120 : 260);
    }
    return longest;
  }
}

/** What one seat may know. The seat "" is a spectator, who knows all. */
class Eyes {
  constructor(replay, seat) {
    this.replay = replay;
    this.seat = Object.hasOwn(replay.seats, seat) ? seat : "";
    this.team = this.seat ? replay.seats[seat] : null;
  }

  reads(event) {
    return !this.seat || !(event.known_to >= 0) || event.known_to === this.team;
  }

  offers(event) {
    return !this.seat || this.replay.seats[event.seat] === this.team ? event.offers : undefined;
  }

  counts(name) {
    const side = this.replay.counters[name]?.seen_by;
    return !this.seat || !side || side === this.seat.replace(/_\d+$/, "");
  }
}

/** An option as the replay packs it. */
const unpackOffer = ([label, tag, place, target, score], index) =>
  ({ label, tag, place, target, score, index });
