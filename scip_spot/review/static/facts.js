// What is worked out from the review: look-ups, totals, and what the totals leave out.

import { plural } from "./dom.js";
import { model } from "./model.js";
import { filter, passes } from "./tag-filter.js";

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

const isCounted = (item) => item.status === "match";

const filtered = remember((all, patterns) => (patterns.length ? all.filter(passes) : all));
/** The items that the filter on tags lets through. Every total and list is of these. */
export const passing = () => filtered(model.review.items, filter.patterns);

const withheld = remember((all, kept) => (all === kept ? [] : all.filter((item) => isCounted(item) && !passes(item))));
/** The items that would be counted but for that filter. */
export const filteredOut = () => withheld(model.review.items, passing());

/** Whether an item counts with no decision. A variant never does. */
export const reaches = (item, threshold) => !item.variant && item.score >= threshold;

const variants = remember((all) => {
  const open = all.filter((item) => item.variant && item.status === "doubtful");
  return [...Map.groupBy(open, (item) => `${item.symbol} ${item.variant}`).values()].sort(
    (a, b) => b.length - a.length,
  );
});
/** The undecided items of each variant, from all sheets, the largest group first. */
export const variantGroups = () => variants(passing());

export const byName = new Intl.Collator("en", { numeric: true }).compare;

const doubts = remember((all, kept) => {
  const users = Map.groupBy(all.filter(isCounted), (item) => item.tag);
  const repeated = kept.filter((item) => isCounted(item) && item.tag !== null && users.get(item.tag).length > 1);
  return { untagged: users.get(null) ?? [], repeated };
});
/** The counted items that share a tag, and those that have none. No filter hides these: it may be missing them. */
export const tagDoubts = () => doubts(model.review.items, passing());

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
  tallies(passing()).get(`${status}|${symbol}|${sheet}`) ?? 0;

/** Whether the totals leave out a sheet: those of one symbol, or of any. */
export const lacks = (sheet, symbol) => Boolean(sheet.problem) || sheet.unsearched.some((id) => id === (symbol ?? id));

export const leftOut = (symbol) => model.review.sheets.filter((sheet) => lacks(sheet, symbol));

/** A sentence on what the totals leave out, or null if they are whole. */
export function shortfall() {
  const missing = model.review.symbols.length ? leftOut() : [];
  const unreadable = missing.filter((sheet) => sheet.problem).length;
  const unsearched = missing.length - unreadable;
  const outdated = model.review.sheets.filter((sheet) => sheet.outdated && !lacks(sheet)).length;
  const isWordless = (sheet) => !sheet.has_text && itemsOn(sheet.id).some((item) => item.status === "match");
  const wordless = filter.patterns.length && model.review.sheets.filter(isWordless).length;
  const reasons = [
    unsearched && `${plural(unsearched, "sheet has", "sheets have")} not been searched for every symbol`,
    outdated && `${plural(outdated, "sheet was", "sheets were")} searched before the examples last changed`,
    unreadable && `${plural(unreadable, "sheet has", "sheets have")} changed or cannot be read`,
    wordless && `${plural(wordless, "sheet has", "sheets have")} no text to take tags from`,
  ].filter(Boolean);
  return reasons.length ? `Totals are incomplete: ${reasons.join(", and ")}.` : null;
}

/** Equal for names that are one, as in symbols/spelling.py. */
export const folded = (name) => name.trim().replace(/\s+/g, " ").toUpperCase().toLowerCase().normalize();

export const baseName = (file) => file.split(/[\\/]/).at(-1);

/** The server's record of each page whose work is set aside, with a `text` that says so. */
export const setAside = () =>
  model.review.set_aside.map((each) => {
    const { file, page, decisions, zones } = each;
    const work = ["matches", decisions && plural(decisions, "decision"), zones && plural(zones, "zone")];
    const kept = " Decisions are kept wherever the ink is the same.";
    const listed = new Intl.ListFormat("en-GB").format(work.filter(Boolean));
    return { ...each, text: `Page ${page} of ${baseName(file)} has changed, so its ${listed} were set aside.${kept}` };
  });

const names = remember((all) => {
  const files = Map.groupBy(all, (sheet) => sheet.file);
  const namesakes = Map.groupBy(files.keys(), baseName);
  const numbered = Map.groupBy(all, (sheet) => sheet.number);
  return new Map(
    all.map(({ id, file, page, number }) => {
      const name = namesakes.get(baseName(file)).length > 1 ? file : baseName(file);
      const place = files.get(file).length > 1 || page > 1 ? `${name}, page ${page}` : name;
      if (!number) return [id, place];
      return [id, numbered.get(number).length > 1 ? `${number} (${place})` : number];
    }),
  );
});

export const sheetName = (id) => names(model.review.sheets).get(id);
