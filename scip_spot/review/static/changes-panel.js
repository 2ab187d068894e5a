// What changed since the old revision: the list, the quantities, and old beside new.

import { KINDS, cancel, choose, compare, comparison, sheetNamed } from "./changes.js";
import { button, el, number, plural, redraw, swatch } from "./dom.js";
import { download } from "./downloads.js";
import { baseName, sheetName, shortfall } from "./facts.js";
import { icon } from "./icons.js";
import { openMenu } from "./menu.js";
import { changed, model } from "./model.js";
import { boundsOf } from "./paint.js";
import { address, sentence } from "./server.js";
import { look } from "./view.js";

const EXPORTS = [
  ["pdf", "Annotated PDF of changes", "The new drawings, with a markup on each change"],
  ["xlsx", "Excel workbook of changes", "Quantities, changes and sheets"],
  ["csv", "CSV of changes"],
  ["overlay", "Overlay of all changed ink", "Symbol or not: removed in red, added in green"],
];
/** A long list grows by this many rows at a time. */
const ROWS = 100;
let rowsShown = {};
let showsQuantities = false;

const note = (...children) => el("p", { class: "note" }, ...children);
const isStale = () => comparison.found.revision !== model.review.revision || model.unsaved > 0;

function controls() {
  const [{ running, doing, done, total, error }, { against, symbols }] = [model.comparing, model.review];
  if (running) {
    const bar = el("progress", { "aria-label": "Progress of the comparison", value: done > 0 && done / total });
    const stop = button({ "data-key": "cancel", onclick: cancel }, "Cancel");
    return el("div", { class: "row head" }, el("div", { class: "grow doing" }, `${doing}…`, bar), stop);
  }
  const { found } = comparison;
  const fresh = found && !isStale();
  const start = button(
    { class: fresh ? null : "primary", disabled: model.search.running || !symbols.length, onclick: compare },
    found ? "Compare again" : "Compare",
  );
  const save = button({ disabled: !fresh, "aria-haspopup": "menu" }, "Export changes", icon("down"));
  const choice = ([kind, label, detail]) => ({ label, detail, run: () => download(`comparison/export/${kind}`) });
  save.onclick = () => openMenu(save, EXPORTS.map(choice));
  const old = against.length > 1 ? plural(against.length, "old drawing") : baseName(against[0]);
  return [
    el("p", { class: "head" }, "Changes since ", el("strong", {}, old)),
    el("div", { class: "row head" }, start, found && save),
    error && note(`The comparison stopped. ${sentence(error)}`),
    doing === "Cancelled" && note("The comparison was cancelled."),
    found && !fresh && note("You have changed the review since this comparison. Compare again to bring it up to date."),
    !fresh && shortfall() && note(`${shortfall()} Such sheets are not compared.`),
  ];
}

function title({ kind, symbol, tag, old_symbol: oldSymbol, old_tag: oldTag, texts, old_texts: oldTexts }) {
  if (kind === "retagged") return `${symbol}: ${[oldTexts, texts].map((each) => each.join(", ") || "none").join(" → ")}`;
  const named = (...words) => words.filter(Boolean).join(" ");
  return kind === "replaced" ? `${named(oldSymbol, oldTag)} → ${named(symbol, tag)}` : named(symbol, tag ?? oldTag);
}

function changeRow(change) {
  const sheet = sheetNamed(change.file, change.page);
  const { label, colour } = KINDS[change.kind];
  const text = change.status === "doubtful" ? `${label}? ${title(change)}` : title(change);
  const place = model.review.sheets.length > 1 && sheet && el("small", {}, sheetName(sheet.id));
  const attributes = {
    class: "quiet entry",
    "data-key": change.number,
    "aria-pressed": String(change === comparison.chosen),
  };
  const row = button(
    { ...attributes, onclick: () => choose(change) },
    swatch(colour),
    el("span", { class: "grow" }, text, place),
  );
  return el("li", { class: "row" }, row);
}

function group(label, changes = []) {
  const shown = rowsShown[label] ?? ROWS;
  function more() {
    rowsShown = { ...rowsShown, [label]: shown + ROWS };
    changed();
  }
  if (!changes.length) return [];
  return [
    el("h2", {}, `${label} `, el("span", { class: "muted" }, number(changes.length))),
    el("ul", { class: "entries", "aria-label": label }, changes.slice(0, shown).map(changeRow)),
    changes.length > shown && el("div", { class: "empty" }, button({ onclick: more }, "Show more")),
  ];
}

function quantities(all) {
  const signed = (change) => (change ? `${change > 0 ? "+" : "−"}${number(Math.abs(change))}` : "0");
  function row(each) {
    const [old, now] = [each.old_not_compared, each.new_not_compared];
    const gap = (old || now) > 0 && el("small", { class: "warning" }, `not compared: ${old} old, ${now} new`);
    const cells = [number(each.old), number(each.new), signed(each.change)].map((text) => el("td", {}, text));
    return el("tr", { class: each.change ? null : "muted" }, el("th", { scope: "row" }, each.symbol, gap), cells);
  }
  const head = ["Symbol", "Old", "New", "Change"].map((text) => el("th", { scope: "col" }, text));
  return el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, all.map(row)));
}

function switcher() {
  const choice = (label, wanted) => {
    function onclick() {
      showsQuantities = wanted;
      changed();
    }
    return button({ "aria-pressed": String(showsQuantities === wanted), "data-key": label, onclick }, label);
  };
  return el(
    "div",
    { class: "head" },
    el("div", { class: "segments" }, choice("Each change", false), choice("Quantities", true)),
  );
}

function leftOutRow({ new: name, text }) {
  const sheet = name && sheetNamed(...name);
  return note(sheet ? button({ class: "link", onclick: () => look({ sheet: sheet.id }) }, text) : text);
}

function findings() {
  if (!comparison.found) {
    const text =
      "Each symbol that was added, removed, moved, replaced or retagged is listed here. Your decisions on this revision are taken as right.";
    return el("p", { class: "empty" }, text);
  }
  const { changes, compared, left_out: leftOut, advice } = comparison.found;
  const groups = Object.groupBy(changes, ({ kind, status }) => (status === "doubtful" ? status : kind));
  const lists = [
    ...Object.entries(KINDS).flatMap(([kind, { label }]) => group(label, groups[kind])),
    ...group("Doubtful, so not in the quantities", groups.doubtful),
  ];
  const sure = changes.length - (groups.doubtful?.length ?? 0);
  const summary = `${sure ? plural(sure, "change") : "No change"} on ${plural(compared, "sheet")} compared`;
  return [
    el("p", { class: "summary" }, summary, groups.doubtful && `, and ${number(groups.doubtful.length)} doubtful`, "."),
    leftOut.length > 0 && el("h2", {}, "Sheets not compared"),
    ...leftOut.map(leftOutRow),
    ...advice.map((text) => note(sentence(text))),
    switcher(),
    ...(showsQuantities ? [quantities(comparison.found.quantities)] : lists),
  ];
}

/** One side's picture of a change, with a frame where the symbol is on that side, or would be. */
function side(change, which) {
  const [left, top, right] = change.window;
  const [x0, y0, x1, y1] = boundsOf((which === "old" && change.was) || change.polygon);
  const share = (length) => `${(100 * length) / (right - left)}%`;
  const frame = el("span", { class: "frame" });
  Object.assign(frame.style, {
    left: share(x0 - left),
    top: share(y0 - top),
    width: share(x1 - x0),
    height: share(y1 - y0),
  });
  frame.style.outlineColor = KINDS[change.kind].colour;
  const src = address(`comparison/changes/${change.number}/${which}`, { run: model.comparing.number });
  const caption = which === "old" ? `Old, page ${change.old_page}` : `New, page ${change.page}`;
  return el("figure", {}, el("figcaption", {}, caption), el("div", {}, el("img", { alt: caption, src }), frame));
}

/** The arrow keys go through the list. */
function onkeydown(event) {
  const rows = [...event.currentTarget.querySelectorAll(".entry")];
  const next = rows[rows.indexOf(event.target) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

/** @type {import("./panels.js").Panel} */
export const changesPanel = {
  id: "changes",
  label: "Changes",
  usable: () => model.review.against.length > 0,
  mount(node) {
    const [top, list, pair] = [el("div"), el("div", { class: "scroll", onkeydown }), el("div", { class: "pair" })];
    node.append(top, list, pair);
    let [last, serial] = [null, 0];
    return () => {
      const { found, chosen } = comparison;
      if (found !== last) [last, serial, rowsShown] = [found, serial + 1, {}];
      const { comparing, search, review } = model;
      redraw(top, [comparing, search.running, review.revision, serial, found && isStale()], controls);
      redraw(list, [serial, chosen?.number, rowsShown, showsQuantities], findings);
      pair.hidden = showsQuantities;
      redraw(pair, [serial, chosen?.number], () => chosen && [side(chosen, "old"), side(chosen, "new")]);
      if (list.contains(document.activeElement)) document.activeElement.scrollIntoView({ block: "nearest" });
    };
  },
};
