// What the user can do to matches.

import { itemOf, reaches, symbolOf } from "./facts.js";
import { tell } from "./messages.js";
import { change, changed, model } from "./model.js";
import { search } from "./search.js";
import { listed, look, positionOf, reveal, selectedItems, selection, view } from "./view.js";

/** The server's rule, repeated here so that a change shows before it is answered. */
function withStatus(item, threshold) {
  const counted = item.decision || reaches(item, threshold);
  const open = item.excluded ? "excluded" : counted ? "match" : "doubtful";
  const status = item.decision === "rejected" ? "rejected" : open;
  return status === item.status ? item : { ...item, status };
}

/**
 * Decide the highlighted matches, and move on to the next.
 * @param {"accepted" | "rejected" | null} decision
 * @param {number} [symbol] Accept them as this symbol.
 */
export function decide(decision, symbol) {
  const ids = view.selected;
  if (!ids.size) return tell("Select a match first: click its picture, or press an arrow key.");
  const last = [...ids].reduce((most, id) => Math.max(most, positionOf(id)), 0);
  const next = listed()[last + 1];
  // One that was picked on the drawing stays selected: the user is working by place, not down the grid.
  if (decision && next && view.follow) Object.assign(view, selection([next.id]));
  decideAll(ids, decision, symbol);
}

/** As `decide`, for a set of ids, in one step. */
export function decideAll(ids, decision, symbol) {
  const decided = (item) => ({
    ...item,
    decision: item.score === null && decision !== "rejected" ? "added" : decision,
    symbol: symbol ?? item.symbol,
  });
  change("POST", "decisions", { items: [...ids], decision, symbol }, (review) => ({
    ...review,
    items: review.items.flatMap((item) => {
      if (!ids.has(item.id)) return item;
      // An added match is nothing but a decision.
      return decision || item.score !== null ? withStatus(decided(item), review.threshold) : [];
    }),
  }));
}

export async function addMatch(symbol, box) {
  look(selection([]));
  const answer = await change("POST", "matches", { sheet: view.sheet, symbol, box });
  const item = answer && itemOf(answer.id);
  if (item && !view.selected.size) reveal([item]);
  if (item?.excluded) tell(`That one is in ${item.zone}, where nothing is counted.`);
}

export async function useAsExample() {
  const [item, another] = selectedItems();
  if (!item?.decision || another) return tell("Select one match that you have accepted, rejected or added.");
  const { name } = symbolOf(item.symbol);
  if (!(await change("POST", "examples", { item: item.id }))) return;
  const text =
    item.decision === "rejected"
      ? "Saved as a look-alike: the next search leaves out shapes like it."
      : `Saved as another example of ${name}.`;
  tell(text, { label: "Search again", run: () => search(null) });
}

const atThreshold = (threshold) => (review) => ({
  ...review,
  threshold,
  items: review.items.map((item) => withStatus(item, threshold)),
});

/** Show a threshold while its slider is being dragged. */
export function tryThreshold(value) {
  model.trial = atThreshold(value);
  model.review = model.trial(model.review);
  changed();
}

export function setThreshold(value) {
  model.trial = null;
  change("PUT", "threshold", { value }, atThreshold(value));
}

/**
 * Undo or redo, and highlight the matches that it touched. Until the answer comes nothing is highlighted, so a key
 * pressed meanwhile cannot land on a match that the user did not mean.
 * @param {"undo" | "redo"} way
 */
export async function step(way) {
  const before = model.review;
  if (!before[way] && !model.unsaved) return tell(`There is nothing to ${way}.`);
  look(selection([]));
  if (!(await change("POST", way))) return;
  const touched = before.items.flatMap((old) => {
    const item = itemOf(old.id);
    return item && (item.decision !== old.decision || item.symbol !== old.symbol) ? [item] : [];
  });
  if (touched.length && !view.selected.size && !model.unsaved) reveal(touched, true);
  const label = model.review[way === "undo" ? "redo" : "undo"] ?? "the last change";
  tell(`${way === "undo" ? "Undone" : "Redone"}: ${label}.`);
}

export async function remove(path, what) {
  if (await change("DELETE", path)) tell(`Removed ${what}.`, { label: "Undo", run: () => step("undo") });
}
