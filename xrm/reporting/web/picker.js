// A field that completes the names of items, for one place in a rule. Each chosen name becomes a chip.

const MOST_SUGGESTIONS = 50; // typing finds the others

class ItemPicker {
  constructor(listing, place) {
    Object.assign(this, { listing, place, suggestions: [], active: -1, counts: null });
    const fieldId = newId();
    this.list = element("ul", { id: newId(), role: "listbox", "aria-label": "Suggestions", tabindex: -1 });
    this.note = element("p", { role: "status" });
    // Pressing the mouse must not take the focus from the field, or the list would close before the click.
    this.popup = element(
      "div",
      { class: "suggestions", hidden: true, onmousedown: event => event.preventDefault() },
      this.list,
      this.note,
    );
    this.field = element("input", {
      id: fieldId,
      type: "text",
      role: "combobox",
      placeholder: "Type or choose an item",
      autocomplete: "off",
      autocapitalize: "none",
      spellcheck: "false",
      "aria-autocomplete": "list",
      "aria-expanded": "false",
      "aria-controls": this.list.id,
      oninput: () => this.open(),
      onclick: () => this.open(),
      onblur: () => this.close(),
      onkeydown: event => this.onKey(event),
    });
    this.chips = element("ul", { class: "chips" });
    const hint = isPresent(place.hint) && element("span", { class: "hint" }, ` (${place.hint})`);
    this.node = element(
      "div",
      { class: "picker" },
      element("label", { for: fieldId }, place.title, hint),
      element("div", { class: "combobox" }, this.field, this.popup),
      this.chips,
    );
  }

  get items() {
    return this.listing.selection.items.filter(item => item.place === this.place);
  }

  refresh() {
    this.counts = null;
    const chips = this.items.map(item => this.chip(item));
    setChildren(this.chips, chips);
  }

  chip(item) {
    const { listing } = this;
    const flip = () => {
      listing.change(() => {
        item.isWanted = !item.isWanted;
      });
      this.chips.children[this.items.indexOf(item)].querySelector("button").focus();
    };
    const remove = () => {
      listing.change(selection => selection.items.splice(selection.items.indexOf(item), 1));
      this.field.focus();
    };
    const [verb, otherVerb] = item.isWanted ? ["has", "lacks"] : ["lacks", "has"];
    const flipHint = `${verb} ${item.name}: change to ${otherVerb}`;
    const flipper = button(verb, flip, { class: "verb", title: flipHint, "aria-label": flipHint });
    const remover = button("×", remove, { "aria-label": `Remove ${item.name}` });
    return element("li", { class: `chip ${verb}` }, flipper, element("bdi", {}, item.name), remover);
  }

  // Gives the names that contain the typed text. The typed name itself comes first, and then the commonest names.
  namesLike(text) {
    const { results, rows } = this.listing;
    this.counts ??= results.countMentions(rows, this.place.sides);
    const typed = text.trim();
    const wanted = typed.toLowerCase();
    const closeness = name => Number(name === typed) + Number(name.toLowerCase() === wanted);
    return results.names.offered
      .map((name, code) => ({ name, count: this.counts[code] }))
      .filter(({ name, count }) => (wanted ? name.toLowerCase().includes(wanted) : count > 0))
      .map(candidate => ({ ...candidate, closeness: closeness(candidate.name) }))
      .sort((a, b) => b.closeness - a.closeness || b.count - a.count || a.name.length - b.name.length);
  }

  // After `tea|`, the next alternative is completed. Such a suggestion has no count.
  candidates() {
    const typed = this.field.value;
    const whole = this.namesLike(typed);
    const earlier = typed.slice(0, typed.lastIndexOf(OR_MARK) + 1).trim();
    const further = earlier
      ? this.namesLike(typed.split(OR_MARK).at(-1)).map(({ name }) => ({ name: earlier + name }))
      : [];
    const chosen = new Set(this.items.map(item => item.name));
    return [...whole, ...further].filter(({ name }) => !chosen.has(name));
  }

  open() {
    const candidates = this.candidates();
    this.suggestions = candidates.slice(0, MOST_SUGGESTIONS);
    const options = this.suggestions.map((suggestion, position) => this.option(suggestion, position));
    setChildren(this.list, options);
    const unshown = candidates.length - this.suggestions.length;
    this.note.textContent = unshown ? `Type to find ${grouped(unshown)} more.` : "";
    if (!candidates.length) this.note.textContent = "No further item matches.";
    this.popup.hidden = false;
    this.field.setAttribute("aria-expanded", "true");
    this.activate(this.field.value.trim() ? 0 : -1);
  }

  option({ name, count }, position) {
    const attributes = { id: `${this.list.id}-${position}`, role: "option", onclick: () => this.choose(name) };
    const amount = isPresent(count) && element("span", { class: "hint" }, counted(count, this.listing.results.nouns));
    return element("li", attributes, element("bdi", {}, name), " ", amount);
  }

  close() {
    this.popup.hidden = true;
    this.field.setAttribute("aria-expanded", "false");
    this.activate(-1);
  }

  activate(position) {
    this.active = position;
    const option = this.list.children[position];
    for (const each of this.list.children) each.setAttribute("aria-selected", each === option);
    this.field.setAttribute("aria-activedescendant", option?.id ?? "");
    option?.scrollIntoView({ block: "nearest" });
  }

  choose(name) {
    this.field.value = "";
    this.close();
    this.listing.change(selection => selection.ask(this.place, name, true));
  }

  onKey(event) {
    if (event.key === "Escape") this.close();
    if (event.key === "Enter" && !event.isComposing && this.suggestions[this.active]) {
      this.choose(this.suggestions[this.active].name);
    }
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    if (this.popup.hidden) this.open();
    const step = event.key === "ArrowDown" ? 1 : -1;
    this.activate(Math.max(Math.min(this.active + step, this.suggestions.length - 1), 0));
  }
}
