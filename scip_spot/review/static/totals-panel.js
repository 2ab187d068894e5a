// Totals by symbol, each split by sheet, zone or tag.

import { button, el, number, plural, redraw, swatch } from "./dom.js";
import { byName, count, lacks, leftOut, passing, remember, setAside, sheetName, shortfall } from "./facts.js";
import { icon } from "./icons.js";
import { changed, model } from "./model.js";
import { filter, firstFit } from "./tag-filter.js";
import { look, reveal, view } from "./view.js";

const SPLITS = { sheet: "By sheet", zone: "By zone", tag: "By tag" };
/** Up to this many rows, every symbol starts unfolded. */
const FEW_ROWS = 60;
/** A symbol shows no more tags than this. */
const MOST_ROWS = 300;
/** The symbols that the user folded or unfolded, by split and id. */
const toggled = new Set();

const figures = (which) => [count(which), count({ ...which, status: "doubtful" })];
const isOpen = (item) => item.status === "match" || item.status === "doubtful";

/** An item's zone or tag, or with several patterns the first that fits one of its texts. */
function groupOf(item) {
  if (view.split === "zone") return item.zone;
  return filter.patterns.length > 1 ? firstFit(item, filter.patterns) : item.tag;
}

const ofSymbol = (items, symbol) => items.filter((item) => isOpen(item) && (symbol ?? item.symbol) === item.symbol);

/** For each symbol, and for undefined as all of them, the rows of its zones or tags. */
const groupRows = remember((items, symbols, split) => {
  const rows = (symbol) =>
    [...Map.groupBy(ofSymbol(items, symbol), groupOf)]
      .sort(([a], [b]) => (a === null) - (b === null) || byName(a, b))
      .map(([group, own]) => {
        const counted = own.filter((item) => item.status === "match").length;
        return { id: group, name: group ?? `No ${split}`, searched: true, counts: [counted, own.length - counted] };
      });
  return new Map([undefined, ...symbols.map(({ id }) => id)].map((symbol) => [symbol, rows(symbol)]));
});

function rowsOf(symbol) {
  if (view.split !== "sheet") return groupRows(passing(), model.review.symbols, view.split).get(symbol);
  return model.review.sheets.map((sheet) => ({
    id: sheet.id,
    name: sheetName(sheet.id),
    here: sheet.id === view.sheet,
    searched: !lacks(sheet, symbol),
    counts: figures({ symbol, sheet: sheet.id }),
  }));
}

function sizeOf(symbol) {
  return view.split === "sheet" ? model.review.sheets.length : rowsOf(symbol).length;
}

function cells([counted, doubtful]) {
  return [el("td", {}, number(counted)), el("td", { class: "muted" }, doubtful ? number(doubtful) : "")];
}

function partRow({ id, name, here, searched, counts }, symbol) {
  function onclick() {
    if (view.split === "sheet") return look({ sheet: id });
    const own = ofSymbol(passing(), symbol).filter((item) => groupOf(item) === id);
    reveal([own.find((item) => item.status === "match") ?? own[0]], true);
  }
  const gap = `${counts[0] ? `${counts[0]}, ` : ""}not searched`;
  return el(
    "tr",
    { class: here ? "part here" : "part" },
    el("th", { scope: "row" }, button({ class: "link", "data-key": `${symbol} ${id}`, onclick }, name)),
    searched ? cells(counts) : el("td", { colspan: 2, class: "warning" }, gap),
  );
}

function symbolRows({ id, name, colour, partial, counts, parts, more }) {
  function onclick() {
    if (!toggled.delete(`${view.split} ${id}`)) toggled.add(`${view.split} ${id}`);
    changed();
  }
  const fold = button(
    { class: "link", "aria-expanded": String(Boolean(parts)), "data-key": `fold ${id}`, onclick },
    icon(parts ? "down" : "right"),
    colour && swatch(colour),
    el("span", {}, name, partial && el("small", { class: "warning" }, " incomplete")),
  );
  const rest = `${plural(more, "more tag")}: filter above, or export`;
  return el(
    "tbody",
    {},
    el("tr", {}, el("th", { scope: "row" }, fold), cells(counts)),
    (parts ?? []).map((part) => partRow(part, id)),
    more > 0 && el("tr", { class: "part" }, el("th", { colspan: 3, class: "muted" }, rest)),
  );
}

function totals() {
  const { symbols } = model.review;
  const every = [...symbols, ...(symbols.length > 1 ? [{ id: undefined, name: "All symbols" }] : [])];
  const size = every.reduce((sum, { id }) => sum + 1 + sizeOf(id), 0);
  const unfolded = size <= FEW_ROWS && (view.split !== "sheet" || model.review.sheets.length > 1);
  return every.map(({ id, name, colour }) => {
    const all = unfolded === toggled.has(`${view.split} ${id}`) ? null : rowsOf(id);
    const parts = all && view.split === "tag" ? all.slice(0, MOST_ROWS) : all;
    const more = all ? all.length - parts.length : 0;
    return { id, name, colour, partial: leftOut(id).length > 0, counts: figures({ symbol: id }), parts, more };
  });
}

function warnings() {
  const lost = setAside().filter(({ decisions, zones }) => decisions || zones);
  return [shortfall(), ...lost.map(({ text }) => text)].filter(Boolean);
}

/** @type {import("./panels.js").Panel} */
export const totalsPanel = {
  id: "totals",
  label: "Totals",
  mount(node) {
    const splits = Object.entries(SPLITS).map(([split, label]) => button({ onclick: () => look({ split }) }, label));
    const table = el("div", { class: "scroll" });
    node.append(el("div", { class: "head" }, el("div", { class: "segments" }, splits)), table);
    return () => {
      Object.keys(SPLITS).forEach((split, i) => splits[i].setAttribute("aria-pressed", split === view.split));
      const [groups, notes, excluded] = [totals(), warnings(), count({ status: "excluded" })];
      redraw(table, [view.split, groups, notes, excluded], () => {
        if (!groups.length) return el("p", { class: "empty" }, "Box a symbol, and its totals appear here.");
        const head = [`Symbol and ${view.split}`, "Counted", "Doubtful"].map((text) =>
          el("th", { scope: "col" }, text),
        );
        return [
          ...notes.map((text) => el("p", { class: "note" }, text)),
          excluded > 0 &&
            el("p", { class: "aside" }, `Exclusion zones leave out ${plural(excluded, "match", "matches")}.`),
          el("table", {}, el("thead", {}, el("tr", {}, head)), groups.map(symbolRows)),
        ];
      });
    };
  },
};
