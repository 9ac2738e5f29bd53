// Giving orders on the table: pointing, clicking, tapping and dragging.

const OFFER_REACH = { mouse: 14, touch: 26, pen: 18 }; // pixels by which a pointer may miss an option

class Pointing {
  menu = el("div.card.menu", { hidden: true });

  constructor(player) {
    const { board, aiming, parts } = player;
    Object.assign(this, { player, board, aiming, parts });
  }

  /** Null unless it is the one on show. */
  get question() {
    return this.player.present ? this.player.state.question : null;
  }

  get takesAnyPoint() {
    return Boolean(this.question?.reach || this.question?.ground.length);
  }

  /** The options at a point of the screen: at the nearest place, or against the unit there. */
  offersAt(point, pointer) {
    if (!this.question) return [];
    const { board } = this;
    const model = board.modelAt(point, pointer);
    // Where any point will do, an option must not take the ground round it.
    const reach = (OFFER_REACH[pointer] ?? OFFER_REACH.mouse) / (this.takesAnyPoint ? 2.5 : 1);
    const near = this.player.listed.flatMap((offer) => {
      const place = offerPlace(offer, board.models);
      const gap = model?.unit === offer.target ? 0 : place ? apart(board.camera.toScreen(place), point) : Infinity;
      return gap <= reach ? [{ offer, gap }] : [];
    }).sort((a, b) => a.gap - b.gap);
    return near.filter(({ gap }) => gap <= near[0].gap + (pointer === "mouse" ? 1 : 8)).map(({ offer }) => offer);
  }

  isWaiting(model) {
    return Boolean(this.question?.waiting.some(([unit]) => unit === model?.unit));
  }

  /** Pixels from a point to the far side of some ways' formations, which no card should hide. */
  roomFor(point, ways = []) {
    const { camera } = this.board;
    const bases = ways.flatMap(({ preview }) => preview.bases);
    return Math.max(0, ...bases.map(([x, y, radius]) => Math.abs(camera.toScreen({ x, y }).x - point.x) + radius * camera.scale));
  }

  /** Under a finger the table is too small to share, so the menu takes the place of the options. */
  openMenu(point, pointer, buttons, ways) {
    const { menu, parts } = this;
    const isDocked = pointer !== "mouse";
    parts.card.hidden = true;
    menu.classList.toggle("docked", isDocked);
    (isDocked ? parts.question : parts.stage).append(menu);
    if (!isDocked) return float(menu, point, buttons, this.roomFor(point, ways));
    const cancel = answerButton("button", () => this.closeMenu(), {}, "Cancel");
    fill(menu, el("div.asking", {}, el("h2", {}, "Tap one to confirm"), cancel), buttons).hidden = false;
    menu.style.left = menu.style.top = "";
  }

  closeMenu() {
    this.menu.hidden = true;
    this.aiming.show(null);
  }

  /** Ask how the unit would go to a point of the screen, and draw the first way. */
  aim(point, then, delay) {
    const { x, y } = this.board.camera.toTable(point);
    const place = { x: +x.toFixed(2), y: +y.toFixed(2) };
    this.aiming.look("aim", place, ({ refusal, wordings = [], previews }) => {
      const ways = wordings.map((wording, way) => ({ way, wording, preview: previews[way] })).filter(({ wording }) => this.player.suits(wording));
      this.aiming.show(ways[0]?.preview ?? null);
      then(ways, refusal, place);
    }, delay);
  }

  describeAim(point) {
    this.aim(point, (ways, refusal) => float(this.parts.card, point, refusal || wordingCard(ways[0].wording), this.roomFor(point, ways)));
  }

  /** Go to a point if a mouse has shown the one way. Or else ask, along with `offers`. */
  moveTo(point, pointer, offers = []) {
    const { player } = this;
    this.aim(point, (ways, refusal, place) => {
      const move = (way) => () => player.order("move", way, OWN, place);
      if (ways.length === 1 && pointer === "mouse") return move(ways[0].way)();
      const buttons = ways.map(({ way, wording, preview }) => optionButton(wording, move(way), () => this.aiming.show(preview)));
      if (ways.length + offers.length) return this.openMenu(point, pointer, [buttons, offers.map((offer) => player.offerButton(offer))], ways);
      this.parts.card.hidden = true;
      player.notify(refusal);
    }, 0);
  }

  /** Dragging any of a unit's models moves the whole unit by as much. */
  grab(model, start) {
    const { question, player } = this;
    if (!question?.reach || !(model?.unit === question.unit || this.isWaiting(model))) return null;
    let called = null;
    return async (point, pointer, dropped) => {
      await (called ??= model.unit === question.unit || player.callUp(model.unit));
      const { unit, reach } = player.state.question ?? {};
      if (unit !== model.unit || !reach) return;
      const middle = this.board.camera.toScreen(reach);
      const to = { x: middle.x + point.x - start.x, y: middle.y + point.y - start.y };
      if (dropped) this.moveTo(to, pointer);
      else this.describeAim(to);
    };
  }

  /** Whether a point of the screen is within the ring, or on the shaded ground. */
  isInReach(point) {
    const { reach, ground = [] } = this.question ?? {};
    const place = this.board.camera.toTable(point);
    return reach ? apart(place, reach) <= reach.furthest + 0.5 : ground.some(({ inside }) => covers(inside, inside[6], place));
  }

  /** False if it has nothing to say, and the viewer should describe what is there. */
  hover(point, pointer) {
    const { board, player } = this;
    if (!this.menu.hidden) return true;
    const [offer] = point ? this.offersAt(point, pointer) : [];
    const model = point && board.modelAt(point, pointer);
    const isOpen = Boolean(point) && !offer && !model && !board.measuring && this.isInReach(point);
    board.canvas.classList.toggle("aiming", Boolean(offer || isOpen || this.isWaiting(model)));
    if (isOpen) this.describeAim(point);
    else if (offer) player.pick(offer.index, true);
    else this.aiming.show(null);
    if (offer?.place) float(this.parts.card, point, wordingCard(this.question.wordings[offer.index]));
    return isOpen || Boolean(offer?.place);
  }

  /** A click on one option takes it. A finger is less exact, so it gets a menu, as do several options. False as for `hover`. */
  tap(point, pointer) {
    const { board, player, question, menu } = this;
    const isMouse = pointer === "mouse";
    const onlyCloses = isMouse && !menu.hidden;
    menu.hidden = this.parts.card.hidden = true;
    player.notify("");
    if (board.measuring || !question) return false;
    const offers = this.offersAt(point, pointer);
    const model = board.modelAt(point, pointer);
    if (this.isWaiting(model) && !offers.some(({ target }) => target === model.unit)) {
      player.callUp(model.unit);
    } else if (offers.length === 1 && isMouse) {
      player.choose(offers[0].index);
    } else if (this.takesAnyPoint && !model && !(offers.length && isMouse) && !onlyCloses) {
      this.moveTo(point, pointer, offers);
    } else if (offers.length) {
      player.pick(offers[0].index, true);
      this.openMenu(point, pointer, offers.map((offer) => player.offerButton(offer)));
    } else {
      if (model && model.unit !== question.unit) player.notify(this.whyNot(model));
      return false;
    }
    return true;
  }

  whyNot({ unit, team }) {
    const { question, replay } = this.player.state;
    const name = this.player.timeline.unitName(unit);
    if (replay.commanders[unit] === question.seat) return `${name} has acted already, or cannot act just now.`;
    return team === replay.seats[question.seat] ? `${name} is not yours to command.` : `${name} is no target when ${question.when}.`;
  }
}
