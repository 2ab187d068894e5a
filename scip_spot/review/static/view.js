// What this tab is looking at. None of it is saved in the project.

import { plural } from "./dom.js";
import { byName, itemOf, passing, reaches, remember, sheetOf, symbolOf, tagDoubts } from "./facts.js";
import { tell, warn } from "./messages.js";
import { changed, model, onChange } from "./model.js";
import { passes } from "./tag-filter.js";

export const view = {
  sheet: null,
  tool: "select",
  panel: "check",
  /** Ids of the symbols whose marks are hidden. Replaced, never altered. */
  hidden: new Set(),
  faded: false,
  /** What the totals are split by: "sheet", "zone" or "tag". */
  split: "sheet",
  /** The grid holds the "found", "doubtful" or "excluded" matches of one symbol or (null) all, here or everywhere. */
  list: "found",
  /** Null, or which of `tagDoubts` the grid is narrowed to. */
  doubt: null,
  symbol: null,
  thisSheetOnly: false,
  /** Ids of the highlighted items. Decisions act on these alone, never on a position in the grid. */
  selected: new Set(),
  /** The selected item that the arrow keys move from, and the one at which a range began. */
  cursor: null,
  anchor: null,
  /** The item whose decision moved the selection on, until anything else moves it. */
  decided: null,
  /** Whether the drawing moves to the cursor. It stays still for what was picked on the drawing itself. */
  follow: true,
};

export function look(changes) {
  Object.assign(view, changes);
  changed();
}

/** An item's list goes by its score, not its decision, so that nothing moves in the grid while the user decides. */
const listOf = (item, threshold) =>
  item.excluded ? "excluded" : item.score === null || reaches(item, threshold) ? "found" : "doubtful";

const sorted = remember((items, threshold, symbol, sheet, byTag) => {
  const lists = { found: [], doubtful: [], excluded: [] };
  for (const item of items) {
    if ((symbol ?? item.symbol) === item.symbol && (sheet ?? item.sheet) === item.sheet) {
      lists[listOf(item, threshold)].push(item);
    }
  }
  const certainty = (item) => (item.score === null ? 2 : Math.abs(item.score - threshold));
  const order = byTag ? (a, b) => byName(a.tag, b.tag) : (a, b) => certainty(a) - certainty(b);
  for (const list of Object.values(lists)) list.sort((a, b) => order(a, b) || (a.id < b.id ? -1 : 1));
  return lists;
});

/** The lists, each with its least certain item first: the one whose score is nearest the threshold. */
export function lists() {
  const [items, sheet] = [view.doubt ? tagDoubts()[view.doubt] : passing(), view.thisSheetOnly ? view.sheet : null];
  return sorted(items, model.review.threshold, view.symbol, sheet, view.doubt === "repeated");
}

export const listed = () => lists()[view.list];

const positions = remember((items) => new Map(items.map((item, position) => [item.id, position])));
export const positionOf = (id) => positions(listed()).get(id);

export const selectedItems = () => [...view.selected].map(itemOf);

/** The changes to `view` that select these ids, with the cursor on the first. */
export function selection(ids, follow = true) {
  const cursor = ids[0] ?? null;
  return { selected: new Set(ids), cursor, anchor: cursor, follow, decided: null };
}

/** Select an item, or with `range` all from the anchor to it, or with `toggle` add it or take it out. */
export function select(id, { range = false, toggle = false } = {}) {
  if (range && view.anchor !== null) {
    const [from, to] = [positionOf(view.anchor), positionOf(id)].sort((a, b) => a - b);
    const ids = listed().slice(from, to + 1);
    look({ selected: new Set(ids.map((item) => item.id)), cursor: id, follow: true, decided: null });
  } else if (toggle) {
    const others = [...view.selected].filter((other) => other !== id);
    look(selection(view.selected.has(id) ? others : [id, ...others], false));
  } else {
    look(selection([id]));
  }
}

/** Select items wherever they are, turning the grid to the first of them. */
export function reveal(items, follow = false) {
  const [first] = items;
  const doubts = passes(first) ? [view.doubt] : ["untagged"];
  const doubt = doubts.find((each) => tagDoubts()[each]?.includes(first)) ?? null;
  if (!doubt && !passes(first)) return tell("The tag filter leaves that one out. Clear it to check that match.");
  look({
    doubt,
    panel: "check",
    list: listOf(first, model.review.threshold),
    symbol: view.symbol === first.symbol ? view.symbol : null,
    sheet: first.sheet,
    ...selection(
      items.map((item) => item.id),
      follow,
    ),
  });
}

let sheetsBefore = [];

// A page whose ink has changed comes back as a new sheet, without the old one's matches.
onChange(() => {
  const kept = new Set(model.review.sheets === sheetsBefore ? [] : model.review.sheets.map((sheet) => sheet.file));
  const gone = sheetsBefore.filter((sheet) => !sheetOf(sheet.id) && kept.has(sheet.file));
  sheetsBefore = model.review.sheets;
  if (!gone.length) return;
  const open = gone.find((sheet) => sheet.id === view.sheet);
  if (open) view.sheet = sheetsBefore.find(({ file, page }) => file === open.file && page === open.page)?.id;
  const files = [...new Set(gone.map((sheet) => sheet.file))].join(", ");
  const pages = plural(gone.length, "page");
  warn(`${files} has changed. Decisions are kept wherever the ink is the same. Search ${pages} again.`);
});

// Whatever has left the project or the grid is let go, and nothing is selected in its place.
onChange(() => {
  if (!sheetOf(view.sheet)) view.sheet = model.review.sheets[0]?.id ?? null;
  if (!symbolOf(view.symbol)) view.symbol = null;
  if (view.list === "excluded" && !lists().excluded.length) view.list = "found";
  const kept = view.panel === "check" ? [...view.selected].filter((id) => positionOf(id) !== undefined) : [];
  if (kept.length < view.selected.size) Object.assign(view, selection(kept, false));
});
