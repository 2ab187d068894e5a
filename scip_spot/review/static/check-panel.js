// The panel in which matches are checked: which to list, their grid, and the decisions.

import { decide, exampleToBe, useAsExample } from "./decisions.js";
import { button, el, keycap, number, plural, redraw, setText, swatch } from "./dom.js";
import { itemOf, leftOut, sheetName, symbolOf } from "./facts.js";
import { createGrid, verdict } from "./grid.js";
import { icon } from "./icons.js";
import { onKey } from "./keys.js";
import { openMenu } from "./menu.js";
import { model } from "./model.js";
import { filter } from "./tag-filter.js";
import { correctTag } from "./tags.js";
import { listed, lists, look, selectedItems, view } from "./view.js";
import { showPlace } from "./viewer.js";

/** The viewer waits this long before it follows the cursor, so that a run of keys draws no sheets in between. */
const FOLLOW_MS = 120;
const ADVICE = {
  found: "Counted unless you reject them. Least certain first.",
  doubtful: "Counted only if you accept them. Likeliest first.",
  excluded: "In a zone where nothing is counted.",
  untagged: "Counted matches with no tag. Select one and press T to give it one.",
  repeated: "Counted matches that share a tag, in order of tag.",
};

function goToCursor() {
  const item = itemOf(view.cursor);
  if (!item) return;
  look({ sheet: item.sheet });
  showPlace(item.box);
}

function firstSteps() {
  const step = (title, text) => el("li", {}, el("strong", {}, title), text);
  return [
    el("h2", {}, "Count a symbol in three steps"),
    el(
      "ol",
      {},
      step(
        "Box one example",
        "Zoom in on the drawing and drag a box round a clean one. Or box the legend, to take all its symbols.",
      ),
      step("Name it and search", "Turned, mirrored and resized ones are found too."),
      step("Check and export", "Reject what is wrong, add what was missed. Your work is saved as you go."),
    ),
  ];
}

function whyEmpty() {
  if (model.search.running) return "Searching. Matches appear here as each sheet is done.";
  if (view.doubt || filter.patterns.length) return "Nothing here fits the choice of tags above.";
  const missing = leftOut(view.symbol ?? undefined);
  if (view.thisSheetOnly ? missing.some((sheet) => sheet.id === view.sheet) : missing.length) {
    return "Nothing to check yet. Start a search at the bottom left.";
  }
  if (view.list === "doubtful") return "Nothing is doubtful.";
  if (lists().doubtful.length) return "Nothing was found for certain. Look under Doubtful, or raise the sensitivity.";
  return "Nothing was found. Try a cleaner example, or rub out the ink that is not part of the symbol.";
}

/** How the list stands, once the user has decided some of it. */
function progress() {
  if (view.doubt || view.list === "excluded" || !listed().some((item) => item.decision)) return null;
  const { match, rejected, doubtful } = Object.groupBy(listed(), (item) => item.status);
  const parts = Object.entries({ counted: match, rejected, "still doubtful": doubtful });
  return `${parts.flatMap(([word, items]) => (items ? `${number(items.length)} ${word}` : [])).join(", ")}.`;
}

function createFilters() {
  const symbol = el("select", { "aria-label": "Symbol to check" });
  symbol.onchange = () => look({ symbol: model.review.symbols[symbol.selectedIndex - 1]?.id ?? null });
  const scope = el("input", { type: "checkbox", onchange: () => look({ thisSheetOnly: scope.checked }) });
  const scopeLabel = el("label", { class: "row" }, scope, "This sheet only");
  const tabs = Object.entries({ found: "Found", doubtful: "Doubtful", excluded: "Excluded" }).map(([list, label]) => {
    const size = el("b");
    return { list, size, node: button({ class: list, onclick: () => look({ list }) }, `${label} `, size) };
  });
  const advice = el("small");
  const node = el(
    "div",
    { class: "filters" },
    el("div", { class: "row" }, symbol, scopeLabel),
    el(
      "div",
      { class: "segments" },
      tabs.map((tab) => tab.node),
    ),
    advice,
  );
  function update() {
    const { symbols, sheets } = model.review;
    const names = ["All symbols", ...symbols.map(({ name }) => name)];
    redraw(symbol, names, () => names.map((name) => el("option", {}, name)));
    const position = symbols.findIndex(({ id }) => id === view.symbol) + 1;
    if (symbol.selectedIndex !== position) symbol.selectedIndex = position;
    scopeLabel.hidden = sheets.length < 2;
    for (const tab of tabs) {
      tab.node.hidden = tab.list === "excluded" && !lists().excluded.length;
      setText(tab.size, number(lists()[tab.list].length));
      tab.node.setAttribute("aria-pressed", view.list === tab.list);
      tab.node.classList.toggle(
        "open",
        lists()[tab.list].some((item) => item.status === "doubtful"),
      );
    }
    setText(advice, progress() ?? ADVICE[view.doubt ?? view.list]);
  }
  return { node, update };
}

function createActions() {
  function action(key, label, title, run, picture) {
    onKey(key, run);
    // The second click of a double click would decide the next match, unseen.
    const onclick = (event) => event.detail !== 2 && run();
    return button({ title, onclick }, picture && icon(picture), label, keycap(key.toUpperCase()));
  }
  function reassign() {
    if (other.disabled) return;
    const choices = model.review.symbols.map(({ id, name, colour }, i) => ({
      label: name,
      before: swatch(colour),
      key: i < 9 ? String(i + 1) : undefined,
      run: () => decide("accepted", id),
    }));
    openMenu(other, choices);
  }
  const accept = action("a", "Accept", "Count it", () => decide("accepted"), "accept");
  const reject = action("r", "Reject", "Do not count it", () => decide("rejected"), "reject");
  const other = action("c", "Change", "Count it as another symbol", reassign);
  const clear = action("u", "Reset", "Take back your decision", () => clear.disabled || decide(null));
  const example = action("e", "As example", "Teach the next search with the match just decided", useAsExample);
  const tag = action(
    "t",
    "Tag",
    "Correct its tag",
    () => tag.disabled || !view.selected.size || correctTag(selectedItems()[0]),
  );
  const status = el("p", { id: "selection", "aria-live": "polite" });
  const node = el(
    "div",
    { class: "actions" },
    status,
    el("div", { class: "row main" }, accept, reject),
    el("div", { class: "row minor" }, other, tag, example, clear),
  );
  function update() {
    const items = selectedItems();
    const [first] = items;
    accept.disabled = reject.disabled = !first;
    other.disabled = !first || model.review.symbols.length < 2;
    clear.disabled = !items.some((item) => item.decision);
    example.disabled = !exampleToBe();
    tag.disabled = items.length !== 1 || first.status === "rejected";
    let text = "Click a picture or use the arrows; Shift for a range.";
    if (items.length > 1) text = `${plural(items.length, "match", "matches")} selected`;
    else if (first) {
      const facts = [symbolOf(first.symbol).name, ...first.texts, verdict(first), first.zone, sheetName(first.sheet)];
      text = facts.filter(Boolean).join(" · ");
    }
    setText(status, text);
  }
  return { node, update };
}

/** @type {import("./panels.js").Panel} */
export const checkPanel = {
  id: "check",
  label: "Check",
  mount(node) {
    const [filters, actions, { grid, draw }] = [createFilters(), createActions(), createGrid(goToCursor)];
    const [welcome, empty] = [el("div", { class: "welcome" }, firstSteps()), el("p", { class: "empty" })];
    node.append(welcome, filters.node, empty, grid, actions.node);
    let followed, timer;
    return () => {
      const begun = model.review.symbols.length > 0;
      welcome.hidden = begun;
      filters.node.hidden = actions.node.hidden = grid.hidden = !begun;
      empty.hidden = !begun || listed().length > 0;
      if (!empty.hidden) setText(empty, whyEmpty());
      filters.update();
      actions.update();
      draw();
      if (view.cursor === followed) return;
      followed = view.cursor;
      clearTimeout(timer);
      // A user who meanwhile turns to another sheet or tool must not be pulled away.
      const { sheet, tool } = view;
      if (view.follow) timer = setTimeout(() => view.sheet === sheet && view.tool === tool && goToCursor(), FOLLOW_MS);
    };
  },
};
