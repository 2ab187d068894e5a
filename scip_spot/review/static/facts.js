// What is worked out from the review: look-ups, totals, and what the totals leave out.

import { plural } from "./dom.js";
import { model } from "./model.js";

/** `work`, run again only when an argument is another object or value. */
export function remember(work) {
  let last, result;
  return (...now) => {
    if (!last || now.some((value, i) => value !== last[i])) [last, result] = [now, work(...now)];
    return result;
  };
}

const indexed = () => remember((records) => new Map(records.map((record) => [record.id, record])));
const [sheets, symbols, items] = [indexed(), indexed(), indexed()];

export const sheetOf = (id) => sheets(model.review.sheets).get(id);
export const symbolOf = (id) => symbols(model.review.symbols).get(id);
/** @returns {import("./model.js").Item | undefined} */
export const itemOf = (id) => items(model.review.items).get(id);

const grouped = remember((all) => Map.groupBy(all, (item) => item.sheet));
export const itemsOn = (sheet) => grouped(model.review.items).get(sheet) ?? [];

const tallies = remember((all) => {
  const counts = new Map();
  for (const { status, symbol, sheet } of all) {
    for (const key of [`${status}||`, `${status}|${symbol}|`, `${status}||${sheet}`, `${status}|${symbol}|${sheet}`]) {
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return counts;
});

/** How many items have a status: of one symbol or all, on one sheet or all. */
export const count = ({ status = "match", symbol = "", sheet = "" } = {}) =>
  tallies(model.review.items).get(`${status}|${symbol}|${sheet}`) ?? 0;

/** Whether the totals leave out a sheet: those of one symbol, or of any. */
export const lacks = (sheet, symbol) => Boolean(sheet.problem) || sheet.unsearched.some((id) => id === (symbol ?? id));

export const leftOut = (symbol) => model.review.sheets.filter((sheet) => lacks(sheet, symbol));

/** A sentence on what the totals leave out, or null if they are whole. */
export function shortfall() {
  const missing = model.review.symbols.length ? leftOut() : [];
  const unreadable = missing.filter((sheet) => sheet.problem).length;
  const unsearched = missing.length - unreadable;
  const reasons = [
    unsearched && `${plural(unsearched, "sheet has", "sheets have")} not been searched for every symbol`,
    unreadable && `${plural(unreadable, "sheet has", "sheets have")} changed or cannot be read`,
  ].filter(Boolean);
  return reasons.length ? `Totals are incomplete: ${reasons.join(", and ")}.` : null;
}

const names = remember((all) => {
  const last = (file) => file.split(/[\\/]/).at(-1);
  const files = Map.groupBy(all, (sheet) => sheet.file);
  const namesakes = Map.groupBy(files.keys(), last);
  return new Map(
    all.map(({ id, file, page }) => {
      const name = namesakes.get(last(file)).length > 1 ? file : last(file);
      return [id, files.get(file).length > 1 || page > 1 ? `${name}, page ${page}` : name];
    }),
  );
});

export const sheetName = (id) => names(model.review.sheets).get(id);
