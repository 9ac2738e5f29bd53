// <wargym-start>: picking a scenario, the armies, a side and an opponent.

const PASTED = "paste a list";
const OPPONENTS = {
  passive: "does nothing",
  random: "chooses blindly",
  greedy: "does the most damage now",
  tactician: "plays the mission sensibly",
  search: "thinks ahead, slowly",
  pretrained: "a trained network",
};

class StartPage extends HTMLElement {
  async connectedCallback() {
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [STYLE_SHEET];
    this.problem = el("p.problem", { role: "alert", hidden: true });
    this.details = el("div.fields");
    this.go = el("button.main", { disabled: true }, "Start the game");
    const form = el("form.start", { onsubmit: (event) => (event.preventDefault(), this.attempt(() => this.begin())) });
    fill(this.shadowRoot, fill(form, this.problem));
    await this.attempt(async () => {
      const offers = (this.offers = await askServer("offers"));
      this.scenario = menuOf("Scenario", [["Built in", offers.scenarios], ["In this folder", offers.missions]], (name) => (offers.scenarios.includes(name) ? capital(spoken(name)) : name));
      this.scenario.onchange = () => this.attempt(() => this.describe());
      this.opponent = menuOf("Opponent", [["", offers.opponents]], (name) => (Object.hasOwn(OPPONENTS, name) ? `${name}: ${OPPONENTS[name]}` : name));
      this.opponent.value = "tactician";
      fill(form, el("h1", {}, "Play a game"), labelled(this.scenario), this.details, labelled(this.opponent), this.problem, this.go);
      await this.describe();
    });
  }

  async attempt(action) {
    this.problem.hidden = true;
    try {
      await action();
    } catch (error) {
      fill(this.problem, error.message).hidden = false;
    }
  }

  async describe() {
    const { offers } = this;
    const scenario = this.scenario.value;
    this.go.disabled = true;
    fill(this.details);
    const { title, summary, seats, armies } = await askServer("about", { scenario });
    if (scenario !== this.scenario.value) return;
    this.seat = menuOf("You play", [["", seats]], (seat) => capital(spoken(seat.replace(/_\d+$/, "$& alone"))));
    this.armies = armies.map((setting) => {
      const label = capital(spoken(setting));
      const list = el("textarea", { hidden: true, rows: 8, "aria-label": `${label}, as a list`, placeholder: "Paste the list here, as you would post it on a forum." });
      const menu = menuOf(label, [["", ["", PASTED]], ["In this folder", offers.armyFiles], ["Built in", offers.armies]], (army) => army || "the scenario's own");
      menu.onchange = () => (list.hidden = menu.value !== PASTED);
      return { setting, menu, list };
    });
    fill(this.details, el("p", {}, el("b", {}, title), " ", el("span.quiet", {}, summary)),
      this.armies.map(({ menu, list }) => [labelled(menu), list]), labelled(this.seat));
    this.go.disabled = false;
  }

  async begin() {
    const [armies, pasted] = [{}, {}];
    for (const { setting, menu, list } of this.armies) {
      if (menu.value === PASTED) pasted[setting] = list.value;
      else if (menu.value) armies[setting] = menu.value;
    }
    this.go.disabled = true;
    const setup = { scenario: this.scenario.value, seat: this.seat.value, opponent: this.opponent.value, armies, pasted };
    await askServer("start", setup).finally(() => (this.go.disabled = false));
    location.reload();
  }
}

/** Each group is a heading, which may be empty, and its values. */
function menuOf(label, groups, words = (value) => value) {
  return el("select", { "aria-label": label }, groups.filter(([, values]) => values.length).map(([heading, values]) => {
    const options = values.map((value) => el("option", { value }, words(value)));
    return heading ? el("optgroup", { label: heading }, options) : options;
  }));
}

const labelled = (menu) => el("label", {}, el("span", {}, menu.ariaLabel), menu);

customElements.define("wargym-start", StartPage);
