// "What did I miss?": the repeated shapes, legend rows and tags that the count leaves over.

import {
  countGroups,
  countRow,
  discover,
  discovery,
  isCurrent,
  nameOf,
  openFindings,
  symbolOfRow,
  visit,
} from "./discovery.js";
import { button, el, number, plural, redraw } from "./dom.js";
import { folded, sheetName, shortfall } from "./facts.js";
import { groupRow, note, progress, troubles } from "./finding-rows.js";
import { changed, model } from "./model.js";
import { address } from "./server.js";
import { look } from "./view.js";

const TITLE = "What did I miss?";
/** The keys of the findings that are being saved as symbols. */
const saving = new Set();

const openCount = () => Object.values(openFindings()).flat().length;

function tally() {
  const { groups, rows, tags } = openFindings();
  const kinds = Object.entries({ shape: groups, "legend row": rows, tag: tags }).filter(([, own]) => own.length);
  return new Intl.ListFormat("en").format(kinds.map(([kind, own]) => plural(own.length, kind)));
}

/** The first choice of the export menu. It only leads here, and so keeps nobody from an export. */
export function missedChoice() {
  const left = openCount() ? `${tally()} left over` : "Nothing was left over";
  const due = discovery.found?.leftovers ? "The count has changed since you looked" : "Look before you export";
  function run() {
    look({ panel: "missed" });
    if (!isCurrent() && !model.discovering.running && !model.search.running) discover();
  }
  const detail = model.discovering.running ? "Still looking" : isCurrent() ? left : due;
  return { label: TITLE, detail, run, urgent: !isCurrent() || openCount() > 0 };
}

function heading() {
  const { found } = discovery;
  const stale =
    found &&
    !isCurrent() &&
    note("Out of date: the count has changed since this look. What is counted now is left off; look again to be sure.");
  if (model.discovering.running) return [progress(), stale];
  const start = button(
    { class: isCurrent() ? null : "primary", disabled: model.search.running, "data-key": "look", onclick: discover },
    found ? "Look again" : "Look now",
  );
  const summary = openCount() ? `${tally()} to look at.` : "Nothing was found left over.";
  const text = isCurrent() ? summary : "Finds repeated shapes, legend rows and tags that are in no count.";
  return [
    el("div", { class: "row head" }, el("p", { class: "grow" }, text), start),
    stale,
    ...troubles(),
    !model.search.running && shortfall() && note(`${shortfall()} What is there shows as left over.`),
  ];
}

function countButton({ key, name }, verb, count) {
  async function onclick() {
    saving.add(key);
    await count();
    saving.delete(key);
    changed();
  }
  return button({ "aria-label": `${verb} ${name}`, "data-key": `count ${key}`, onclick }, verb.split(" ")[0]);
}

function createGroupRow(group) {
  const add = countButton(group, "Count", () => countGroups([group]));
  const row = groupRow(group, null, add);
  function update() {
    const joined = model.review.symbols.find(({ name }) => folded(name) === folded(nameOf(group)));
    add.disabled = saving.has(group.key);
    row.update(joined && "Joins the symbol of this name");
  }
  return { node: row.node, update };
}

function createPlaceRow(finding) {
  const { key, name, places } = finding;
  const [{ sheet, box }] = places;
  const src = address(`sheets/${sheet}/crop`, { box, size: 96 });
  const sheets = [...new Set(places.map((place) => sheetName(place.sheet)))].join(", ");
  const entry = button(
    { class: "quiet entry", "data-key": key, onclick: () => visit(finding) },
    el("img", { class: "example", alt: "", loading: "lazy", src }),
    el("span", { class: "grow" }, name, el("small", {}, sheets)),
    places.length > 1 && el("b", {}, number(places.length)),
  );
  const update = () => entry.setAttribute("aria-pressed", discovery.chosen === key);
  return { node: el("li", { class: "row" }, entry), update };
}

function createLegendRow(finding) {
  const row = createPlaceRow(finding);
  const add = countButton(finding, "Search for", () => countRow(finding));
  row.node.append(add);
  function update() {
    row.update();
    add.disabled = saving.has(finding.key);
    add.hidden = Boolean(symbolOfRow(finding.places[0], model.review.symbols));
  }
  return { node: row.node, update };
}

const SECTIONS = [
  ["groups", "Repeated shapes in no count", createGroupRow],
  ["rows", "Legend rows with no match", createLegendRow],
  ["tags", "Tags beside no match", createPlaceRow],
];

/** @type {import("./panels.js").Panel} */
export const missedPanel = {
  id: "missed",
  label: TITLE,
  usable: () => model.review.symbols.length > 0,
  mount(node) {
    const [top, list] = [el("div"), el("div", { class: "scroll" })];
    node.append(top, list);
    let rows = [];
    function section([kind, label, create]) {
      const own = openFindings()[kind].map(create);
      rows.push(...own);
      const entries = el(
        "ul",
        { class: "entries", "aria-label": label },
        own.map((row) => row.node),
      );
      return own.length ? [el("h2", { class: "head" }, label), entries] : [];
    }
    return () => {
      const { discovering, search } = model;
      const run = discovery.found?.run;
      const sizes = Object.values(openFindings()).flatMap((own) => own.map(({ key, places }) => [key, places.length]));
      redraw(top, [discovering, search.running, run, isCurrent(), tally(), shortfall()], heading);
      redraw(list, [run, sizes], () => {
        rows = [];
        return SECTIONS.flatMap(section);
      });
      for (const row of rows) row.update();
    };
  },
};
