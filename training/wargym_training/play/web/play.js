// <wargym-play>: the viewer, over a game that is still going on, with the person's options.

const LONGEST_CATCH_UP = 6000; // milliseconds in which to show all that the agents did
const LOG_DEPTH = 120; // events, which is about a turn
const TURNS_TOLD = 16; // player turns
const OWN = "own"; // what follows came of a choice that the person made
const CRAMPED = 9; // pixels to an inch, below which the table zooms in on the options

class Player extends Viewer {
  offers = [];
  picked = 0;
  hinted = -1;
  formation = "close"; // or "spread"
  busy = false;
  result = null; // the person's own dice, while they are on show
  aiming = new Aiming(() => this.state.version, () => this.board.draw());

  async start() {
    this.build();
    const { parts } = this;
    const order = (label, key, action) => el("button", { title: `Key: ${key}`, onclick: action }, label);
    Object.assign(parts, {
      question: el("section.question", { "aria-label": "Your decision" }),
      recap: el("div.recap", { role: "region", "aria-label": "What has happened" }),
      notice: el("div.notice", { role: "status", hidden: true }),
      undo: order("Undo", "U", () => this.order("undo")),
      hint: order("Hint", "H", () => this.hint()),
      finish: order("Bot: finish phase", "F", () => this.order("finish", 0, true)),
      finishGame: order("Bot: finish game", "G", () => this.order("finish_game")),
      save: order("Save", "S", () => this.save()),
    });
    parts.frame.classList.add("playing");
    const swap = el("button.link.swap", { onclick: () => {
      fill(swap, parts.frame.classList.toggle("logged") ? "Show the summary" : "Show the log and dice");
      this.goTo(this.moment); // neither can be scrolled while it is hidden
    } }, "Show the log and dice");
    const grow = el("button.link.swap", { onclick: () => fill(grow, parts.frame.classList.toggle("roomy") ? "Smaller" : "Larger") }, "Larger");
    parts.unseen = el("b.unseen");
    parts.recap.onscroll = () => this.countUnseen();
    parts.forecast.after(el("div.history", {}, el("div.switches", {}, parts.unseen, grow, swap), parts.recap, this.eventLog.log, this.eventLog.rule), parts.question);
    parts.stage.append(parts.notice);
    this.pointing = new Pointing(this);
    fill(parts.actions, parts.undo, parts.hint, parts.finish, parts.finishGame, parts.save);
    Object.assign(this.eventLog, { depth: LOG_DEPTH, namesRules: false, isMinor: ({ seat }) => seat && !this.state.seats.includes(seat) });
    this.board.onGrab = (model, point) => this.pointing.grab(model, point);
    this.board.overlay = (pen, labels) => {
      if (!this.playing) drawUnitNames(labels, this.timeline, this.board.shown.after, this.roster() ?? {});
      if (!this.present) return;
      this.aiming.draw(pen, this.state.question, this.board.models.filter((model) => this.pointing.isWaiting(model)));
    };
    this.receive(await askServer("state"));
    if (!this.state.undoable && this.state.question) this.showHelp();
  }

  // Giving orders.

  async send(action, value, then, more = {}) {
    if (this.busy) return;
    this.setBusy(true);
    this.notify("");
    try {
      const { version, epoch } = this.state;
      then(await askServer(action, { version, epoch, known: this.timeline.events.length, value, ...more }));
    } catch (error) {
      if (error.stale) this.receive(await askServer("state"));
      this.notify(error.message);
    } finally {
      this.setBusy(false);
    }
  }

  order(action, value = 0, onward = false, more = {}) {
    return this.send(action, value, (state) => this.receive(state, onward), more);
  }

  choose(index) {
    return this.order("choose", index, OWN);
  }

  callUp(unit) {
    this.asked = null; // so that the list of units is reset even if this is refused
    this.ask();
    return this.order("unit", unit);
  }

  branch() {
    const before = this.state.out;
    return this.send("rewind", this.moment, (state) => {
      this.receive(state);
      if (state.out !== before && !state.error) this.notify(`The old line stays in ${before}. This one is ${state.out}`);
    });
  }

  save() {
    return this.send("save", 0, ({ out }) => this.notify(`Saved as ${out}`));
  }

  hint() {
    return this.send("hint", 0, ({ index, offers }) => {
      this.offers = offers.map(unpackOffer);
      this.hinted = index;
      this.formation = this.state.question.wordings[index].formation || this.formation;
      this.asked = null;
      this.arrive();
      this.pick(index, true);
    });
  }

  setBusy(busy) {
    this.busy = busy;
    this.parts.frame.ariaBusy = busy;
  }

  notify(text) {
    fill(this.parts.notice, text).hidden = !text;
  }

  /** With `onward`, what has happened since the last state is played through. */
  receive(state, onward = false) {
    const { parts } = this;
    const { replay, question } = state;
    const was = this.timeline?.last ?? 0;
    this.pause();
    this.state = state;
    this.offers = question?.offers.map(unpackOffer) ?? [];
    [this.picked, this.hinted, this.asked] = [this.listed[0]?.index ?? 0, -1, null];
    this.load(replay, [...(this.timeline?.events.slice(0, replay.since) ?? []), ...replay.events], state.holdings);
    parts.eyes.hidden = !replay.outcome;
    parts.undo.disabled = !state.undoable;
    parts.hint.disabled = parts.finish.disabled = parts.finishGame.disabled = !question;
    this.notify(state.error);

    const { timeline } = this;
    // At the end the secret events come to light, and so the moments are numbered afresh.
    const unveiled = replay.outcome ? timeline.events.flatMap((event, at) => (new Eyes(replay, state.seats[0]).reads(event) ? [at] : [])) : null;
    const from = (unveiled?.[was] ?? was) - 1;
    if (!onward || from < 0 || from >= timeline.last) return this.arrive();
    const result = onward === OWN && !replay.outcome ? ownResult(timeline, from + 1, state.seats) : null;
    this.moment = from;
    if (result) this.showResult(result);
    else this.catchUp();
  }

  /** Stay on the person's own dice until told to go on. */
  showResult(result) {
    this.result = result;
    this.animate(result.to, 1, () => {});
  }

  /** Play through all that is left to be seen. */
  catchUp() {
    const { timeline } = this;
    const starts = timeline.replay.actionStarts.filter((start) => start > this.moment);
    const lasts = starts.reduce((sum, start) => sum + timeline.duration(start, timeline.actionEnd(start)), 0);
    if (!lasts || matchMedia("(prefers-reduced-motion: reduce)").matches) return this.arrive();
    this.play(Math.max(1.5 * this.speed, lasts / LONGEST_CATCH_UP));
    this.catchingUp = true;
    this.ask();
  }

  // The pending decision.

  get present() {
    return this.moment === this.timeline.last && !this.playing;
  }

  /** Options come in close order and spread out, and only those of one formation are shown. */
  suits({ formation }) {
    return !formation || formation === this.formation;
  }

  /** Of places so close together that they read the same, it has one. */
  get listed() {
    const wordingOf = ({ index }) => this.state.question.wordings[index];
    const alike = Map.groupBy(this.offers.filter((offer) => this.suits(wordingOf(offer))), (offer) => (offer.place ? JSON.stringify(wordingOf(offer)) : offer));
    return [...alike.values()].map((same) => same.find(({ index }) => index === this.hinted) ?? same[0])
      .sort((a, b) => wordingOf(b).leaves - wordingOf(a).leaves);
  }

  setFormation(formation) {
    [this.formation, this.asked] = [formation, null];
    this.picked = this.listed[0].index;
    this.arrive();
  }

  roster() {
    return this.moment === this.timeline.last ? this.state.roster : undefined;
  }

  pause() {
    super.pause();
    this.catchingUp = false;
    this.result = null;
  }

  arrive() {
    super.arrive();
    const { camera, models } = this.board;
    const places = this.listed.map((offer) => offerPlace(offer, models)).filter(Boolean);
    if (camera.width < 2 || camera.widest >= CRAMPED) return;
    if (places.length) camera.frame([...places, ...models.filter(({ unit }) => unit === this.state.question.unit)], 2 * CRAMPED);
    else if (!this.state.question) camera.zoom = 1;
    this.board.draw();
  }

  show(moment, ...rest) {
    super.show(moment, ...rest);
    this.ask();
    this.pointing.closeMenu();
    const { recap, standing, counters, phase } = this.parts;
    const { lastTurns, progress, question } = this.state;
    const story = this.present ? [this.state.ordered, TURNS_TOLD] : [null, 2];
    fill(recap, !this.playing && !this.result && storyOf(this.timeline, moment, ...story));
    fill(standing, this.present ? standingPanel(this.state, this.timeline.events[moment].turn) : holdersLine(this.state.replay, this.timeline.holdersAt(moment))).hidden = false;
    counters.hidden = this.present && progress.length > 0; // which says the same in words
    if (this.present && question && lastTurns) phase.append(el("span.quiet.length", {}, ` · the game lasts ${[...new Set(lastTurns)].join(" to ")} turns`));
    if (!this.playing) recap.scrollTop = recap.scrollHeight;
    this.countUnseen();
    this.aiming.show(null);
  }

  /** What followed the last order may not all fit in the summary. */
  countUnseen() {
    const { recap, unseen } = this.parts;
    const { top } = recap.getBoundingClientRect();
    const above = [...recap.querySelectorAll(".fresh")].filter((line) => line.getBoundingClientRect().top < top - 3);
    fill(unseen, above.length > 0 && `↑ ${above.length} more to read`);
  }

  choiceAt(moment) {
    const { question } = this.state;
    if (!this.present) return { ...super.choiceAt(moment), holders: this.timeline.holdersAt(moment) };
    if (!question) return { ...super.choiceAt(moment), holders: this.state.holders };
    const state = this.timeline.stateAt(moment);
    return { holders: this.state.holders, doer: question.unit, choice: { offers: this.listed, unit: question.unit, picked: this.picked, state } };
  }

  /** Fill the panel: with the options, a result, or the way back from an earlier moment. */
  ask() {
    const { question, replay } = this.state;
    const earlier = this.moment < this.timeline.last;
    const subject = this.result ? "dice" : this.catchingUp ? "wait" : earlier ? "earlier" : question ? "options" : replay.outcome ? "result" : "wait";
    if (subject === this.asked) return;
    this.asked = subject;
    const panel = this.parts.question;
    if (subject === "dice") {
      const { from, to } = this.result;
      const rows = this.timeline.events.slice(from + 1, to + 1).map((event, at) => event.text && this.eventLog.row(this.timeline, event, from + 1 + at, true, false));
      fill(panel, el("div.asking", {}, el("h2", {}, "Your result"), answerButton("button.main", () => this.catchUp(), { title: "Key: Enter" }, "Continue")),
        el("div.outcome", {}, el("div.recap", {}, recapOf(this.timeline, from, to)), rows));
    } else if (subject === "earlier") {
      fill(panel, el("h2", {}, "An earlier moment"), el("div.row", {},
        el("button.main", { onclick: () => this.arrive() }, "Back to the present"),
        el("button", { onclick: () => this.branch() }, "Play on from here")));
    } else if (subject === "options") {
      this.buttons = new Map(this.listed.map((offer, at) => [offer.index, this.offerButton(offer, at)]));
      const formation = question.wordings.some(({ formation }) => formation) && formationSwitch(this.formation, (chosen) => this.setFormation(chosen));
      fill(panel, questionHead(this.state, (unit) => this.callUp(unit), formation), el("div.options", {}, [...this.buttons.values()]));
      this.markPicked();
    } else if (subject === "result") {
      fill(panel, resultPanel(this.state));
    } else {
      fill(panel, el("h2", {}, this.catchingUp ? "The game goes on" : "The game has stopped"));
    }
  }

  offerButton({ index, score }, at = this.listed.findIndex((offer) => offer.index === index)) {
    const marks = { number: at + 1, hinted: index === this.hinted, score };
    return optionButton(this.state.question.wordings[index], () => this.choose(index), () => this.pick(index), marks);
  }

  markPicked() {
    this.buttons.forEach((button, index) => button.classList.toggle("picked", index === this.picked));
  }

  pick(index, reveal = false) {
    if (!this.offers.length || this.asked !== "options" || (index === this.picked && !reveal)) return;
    this.picked = index;
    this.markPicked();
    const button = this.buttons.get(index);
    if (reveal) button.parentNode.scrollTop = button.offsetTop - button.parentNode.clientHeight / 2;
    if (!this.present) return;
    this.aiming.show(null);
    this.board.show({ ...this.board.shown, ...this.choiceAt(this.moment) });
    if (this.offers[this.picked].place) this.aiming.look("preview", { value: this.picked }, (preview) => this.aiming.show(preview));
  }

  point(point, pointer) {
    if (!this.pointing.hover(point, pointer)) super.point(point, pointer);
  }

  tap(point, pointer) {
    if (this.catchingUp) this.arrive();
    else if (!this.pointing.tap(point, pointer)) super.point(point, pointer);
  }

  dismiss() {
    super.dismiss();
    this.pointing.closeMenu();
  }

  // The briefing and the keys.

  agents() {
    return { ...super.agents(), ...Object.fromEntries(this.state.seats.map((seat) => [seat, "you"])) };
  }

  briefing() {
    const { replay, seats } = this.state;
    return [
      el("p", {}, badge(replay.seats[seats[0]]), el("b", {}, `You play ${seats.map((seat) => seatName(replay, seat)).join(", ")}.`)),
      super.briefing(),
      el("p", {}, el("button.main", { onclick: () => this.dismiss() }, "To the table")),
    ];
  }

  keys(event) {
    const { listed } = this;
    const choose = (offer) => this.asked === "options" && offer && this.choose(offer.index);
    const step = (by) => this.pick(listed.at((listed.findIndex(({ index }) => index === this.picked) + by) % listed.length)?.index, true);
    const { undo, hint, finish, finishGame, save } = this.parts;
    const { menu } = this.pointing;
    return {
      ...super.keys(event),
      ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, () => choose(listed[index])])),
      ArrowUp: () => step(-1),
      ArrowDown: () => step(1),
      Enter: () => (this.result ? this.catchUp() : menu.hidden ? choose(this.offers[this.picked]) : menu.querySelector(".option").click()),
      End: () => this.arrive(),
      " ": () => (this.result ? this.catchUp() : this.catchingUp ? this.arrive() : this.togglePlay()),
      u: () => undo.click(),
      h: () => hint.click(),
      f: () => finish.click(),
      g: () => finishGame.click(),
      s: () => save.click(),
    };
  }

  keyHelp() {
    return [
      ["↑ ↓ Enter", "pick an option, and take it; or click it on the table"],
      ["1 to 9", "take that option"],
      ["U H S", "undo, hint, save"],
      ["F G", "let the bot finish this phase, or the game"],
      ...super.keyHelp(),
    ];
  }
}

customElements.define("wargym-play", Player);
