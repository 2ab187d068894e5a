// Where a project with no symbols begins: the repeated shapes, to tick, name and merge.

import { cancel, countGroups, discover, discovery, nameOf, openFindings } from "./discovery.js";
import { button, el, plural, redraw, setText } from "./dom.js";
import { folded } from "./facts.js";
import { groupPicture, groupRow, progress, troubles } from "./finding-rows.js";
import { icon } from "./icons.js";
import { openMenu } from "./menu.js";
import { changed, model, onChange } from "./model.js";
import { look, view } from "./view.js";

let saving = false;

const isNew = () => !model.review.symbols.length;
/** Leftovers are no place to begin from, once every symbol has been removed. */
const hasLooked = () => discovery.found?.leftovers === false;
const groups = () => (hasLooked() ? openFindings().groups : []);
const ticked = () => groups().filter(({ key }) => discovery.ticked.has(key));
const symbolName = (group) => folded(nameOf(group).trim() || group.name);

function tick(some, on) {
  for (const { key } of some) discovery.ticked[on ? "add" : "delete"](key);
  changed();
}

function mergeChoices(group) {
  const others = groups().filter((other) => symbolName(other) !== symbolName(group));
  const merge = (other) => ({
    label: `Merge with ${nameOf(other)}`,
    before: groupPicture(other),
    run() {
      discovery.names.set(group.key, nameOf(other).trim() || other.name);
      tick([group, other], true);
    },
  });
  function restore() {
    discovery.names.delete(group.key);
    changed();
  }
  const back = nameOf(group) === group.name ? [] : [{ label: `Back to ${group.name}`, run: restore }];
  return [...back, ...others.map(merge)];
}

function createRow(group) {
  const box = el("input", {
    type: "checkbox",
    "aria-label": `Count ${group.name}`,
    oninput: () => tick([group], box.checked),
  });
  const more = button(
    { class: "quiet", title: "Merge with another", "aria-label": `Merge ${group.name}`, "aria-haspopup": "menu" },
    icon("more"),
  );
  more.onclick = () => openMenu(more, mergeChoices(group));
  const row = groupRow(group, box, more, () => discovery.ticked.add(group.key));
  function update(symbols) {
    box.checked = discovery.ticked.has(group.key);
    more.hidden = groups().length < 2;
    const others = box.checked ? symbols.get(symbolName(group)).length - 1 : 0;
    const printed = group.in_legend && nameOf(group) === group.name && "Named by the legend";
    row.update(others ? `One symbol with ${plural(others, "other group")}` : printed);
  }
  return { node: row.node, update };
}

function heading() {
  const title = (text, help) => el("div", { class: "head" }, el("h2", {}, text), el("p", { class: "muted" }, help));
  if (model.discovering.running) {
    const help = "A large sheet takes about a minute. Meanwhile you can box a symbol yourself.";
    return [title("Looking for repeated symbols", help), progress()];
  }
  if (groups().length) {
    const help = "Tick what you want counted. Groups with one name become one symbol. The search may find more.";
    return [title(`${plural(groups().length, "repeated shape")} found`, help), ...troubles()];
  }
  const label = hasLooked() ? "Look again" : "Find symbols";
  const start = button({ class: hasLooked() ? null : "primary", onclick: discover }, label);
  return [
    hasLooked()
      ? title("No repeated symbol was found", "Box a symbol or a legend yourself.")
      : title("Find the repeated symbols", "They are grouped, and named from the legend if there is one."),
    ...troubles(),
    el("div", { class: "head" }, start),
  ];
}

async function goOn() {
  saving = true;
  await countGroups(ticked());
  saving = false;
  changed();
}

/** @type {import("./panels.js").Panel} */
export const discoverPanel = {
  id: "discover",
  label: "Discover",
  usable: isNew,
  mount(node) {
    const [top, list, tally] = [el("div"), el("ul", { class: "scroll groups", "aria-label": "Groups" }), el("span")];
    const all = el("input", { type: "checkbox", oninput: () => tick(groups(), all.checked) });
    const every = el("label", { class: "row every" }, all, tally);
    const go = button({ class: "primary", onclick: goOn });
    function skip() {
      if (model.discovering.running) cancel();
      look({ panel: "check", tool: "symbol" });
    }
    const actions = el("div", { class: "row main" }, button({ onclick: skip }, "Skip, and box by hand"), go);
    node.append(top, every, list, el("div", { class: "actions" }, actions));
    let rows = [];
    return () => {
      const [shown, chosen, run] = [groups(), ticked(), discovery.found?.run];
      const symbols = Map.groupBy(chosen, symbolName);
      redraw(top, [model.discovering, run, shown.length], heading);
      redraw(list, [run, shown.map(({ key, places }) => [key, places.length])], () => {
        rows = shown.map(createRow);
        return rows.map((row) => row.node);
      });
      for (const row of rows) row.update(symbols);
      every.hidden = go.hidden = !shown.length;
      all.checked = chosen.length === shown.length;
      all.indeterminate = chosen.length > 0 && !all.checked;
      setText(tally, `${chosen.length} of ${shown.length} ticked`);
      go.disabled = saving || !chosen.length;
      setText(go, saving ? "Saving…" : `Count ${plural(symbols.size, "symbol")}`);
    };
  },
};

// The first symbol leads on to checking, and taking the last one back leads here again.
let wasNew = null;
onChange(() => {
  if (!isNew() && view.panel === "discover") view.panel = "check";
  if (isNew() && (view.panel === "missed" || (wasNew === false && groups().length))) view.panel = "discover";
  wasNew = isNew();
});
