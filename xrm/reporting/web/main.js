// Starts the page, switches between its views, and keeps the present view in the address.

// Each function makes a view, which has a `node`, `parameters()` for the address, and `restore(parameters)`.
// The scripts of the kinds of result may add to these.
const VIEW_TYPES = {
  listing: (view, report, onChange) => new ListingView(view, report, onChange),
  decisions: decisionsView,
  weights: weightsView,
  dependencies: dependenciesView,
  drift: driftView,
  groups: groupsView,
  notice: noticeView,
};

async function start(report) {
  document.title = pageTitle(report);
  document.body.append(header(report));
  if (!("DecompressionStream" in window)) {
    document.body.append(
      element("p", { class: "partial" }, "This browser is too old to show the results. Use one of 2024 or later."),
    );
    return;
  }
  const page = new Page(report);
  document.body.append(page.node);
  addEventListener("hashchange", () => page.follow());
  await page.follow();
}

class Page {
  constructor(report) {
    this.report = report;
    this.made = new Map(); // a view is unpacked and made when it is first shown
    this.tabs = new Map(report.views.map(view => [view, tabOf(view)]));
    this.stage = element("section");
    const navigation = element("nav", { class: "tabs", "aria-label": "Views" }, [...this.tabs.values()]);
    this.node = element("main", {}, report.views.length > 1 && navigation, this.stage);
  }

  // Shows what the address asks for.
  async follow() {
    const { hash } = location;
    const parameters = new URLSearchParams(hash.slice(1));
    const view = this.report.views.find(({ id }) => id === parameters.get("view")) ?? this.report.views[0];
    document.body.setAttribute("aria-busy", "true");
    if (view) {
      if (!this.made.has(view)) this.made.set(view, this.make(view));
      const shown = await this.made.get(view);
      if (hash !== location.hash) return; // the reader has moved on meanwhile
      this.show(view, shown, parameters);
    }
    document.body.removeAttribute("aria-busy");
  }

  async make(view) {
    const shown = VIEW_TYPES[view.type](await unpacked(view), this.report, how => this.remember(view, shown, how));
    return shown;
  }

  show(view, shown, parameters) {
    if (!this.stage.contains(shown.node))
      setChildren(this.stage, element("h2", { class: "unseen" }, view.title), shown.node);
    this.stage.id = view.id;
    for (const [each, tab] of this.tabs) tab.setAttribute("aria-current", each === view ? "page" : "false");
    shown.restore(parameters);
    this.tabs.get(view).href = addressOf(view, shown.parameters());
    this.isLastChangeMinor = false;
  }

  // The back button undoes a change. A run of minor changes, such as keystrokes, is undone at once.
  remember(view, shown, { isMinor }) {
    const address = addressOf(view, shown.parameters());
    this.tabs.get(view).href = address;
    if (isMinor && this.isLastChangeMinor) history.replaceState(null, "", address);
    else history.pushState(null, "", address);
    this.isLastChangeMinor = isMinor;
  }
}

function tabOf(view) {
  const size = view.size !== null && element("span", { class: "badge" }, grouped(view.size));
  return element("a", { href: addressOf(view, []) }, view.title, " ", size);
}

function addressOf(view, parameters) {
  return `#${new URLSearchParams([["view", view.id], ...parameters])}`;
}
