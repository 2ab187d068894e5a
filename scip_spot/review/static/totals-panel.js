// Totals by symbol and by sheet.

import { button, el, number, redraw, swatch } from "./dom.js";
import { count, lacks, leftOut, sheetName, shortfall } from "./facts.js";
import { icon } from "./icons.js";
import { changed, model } from "./model.js";
import { look, view } from "./view.js";

/** Up to this many rows, every symbol starts with its sheets unfolded. */
const FEW_ROWS = 24;
/** Ids of the symbols that the user folded or unfolded. */
const toggled = new Set();

const figures = (which) => [count(which), count({ ...which, status: "doubtful" })];

function cells([counted, doubtful]) {
  return [el("td", {}, number(counted)), el("td", { class: "muted" }, doubtful ? number(doubtful) : "")];
}

function sheetRow({ id, name, here, searched, counts }, symbol) {
  const link = button({ class: "link", "data-key": `${symbol} ${id}`, onclick: () => look({ sheet: id }) }, name);
  const gap = `${counts[0] ? `${counts[0]}, ` : ""}not searched`;
  return el(
    "tr",
    { class: here ? "sheet here" : "sheet" },
    el("th", { scope: "row" }, link),
    searched ? cells(counts) : el("td", { colspan: 2, class: "warning" }, gap),
  );
}

function symbolRows({ id, name, colour, partial, counts, sheets }) {
  function onclick() {
    if (!toggled.delete(id)) toggled.add(id);
    changed();
  }
  const fold = button(
    { class: "link", "aria-expanded": String(Boolean(sheets)), "data-key": `fold ${id}`, onclick },
    icon(sheets ? "down" : "right"),
    colour && swatch(colour),
    el("span", {}, name, partial && el("small", { class: "warning" }, " incomplete")),
  );
  const head = el("tr", {}, el("th", { scope: "row" }, fold), cells(counts));
  return el(
    "tbody",
    {},
    head,
    (sheets ?? []).map((sheet) => sheetRow(sheet, id)),
  );
}

function totals() {
  const { symbols, sheets } = model.review;
  const unfolded = sheets.length > 1 && (symbols.length + 1) * (sheets.length + 1) <= FEW_ROWS;
  const all = { id: undefined, name: "All symbols" };
  return [...symbols, ...(symbols.length > 1 ? [all] : [])].map(({ id, name, colour }) => ({
    id,
    name,
    colour,
    partial: leftOut(id).length > 0,
    counts: figures({ symbol: id }),
    sheets:
      unfolded === toggled.has(id)
        ? null
        : sheets.map((sheet) => ({
            id: sheet.id,
            name: sheetName(sheet.id),
            here: sheet.id === view.sheet,
            searched: !lacks(sheet, id),
            counts: figures({ symbol: id, sheet: sheet.id }),
          })),
  }));
}

/** @type {import("./panels.js").Panel} */
export const totalsPanel = {
  id: "totals",
  label: "Totals",
  mount: (node) => () => {
    const [groups, note] = [totals(), shortfall()];
    redraw(node, [groups, note], () => {
      if (!groups.length) return el("p", { class: "empty" }, "Box a symbol, and its totals appear here.");
      const head = el(
        "tr",
        {},
        ["Symbol and sheet", "Counted", "Doubtful"].map((text) => el("th", { scope: "col" }, text)),
      );
      return [note && el("p", { class: "note" }, note), el("table", {}, el("thead", {}, head), groups.map(symbolRows))];
    });
  },
};
