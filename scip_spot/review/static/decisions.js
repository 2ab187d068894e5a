// What the user can do to matches.

import { itemOf, reaches, symbolOf } from "./facts.js";
import { tell } from "./messages.js";
import { allSent, change, changed, changesMade, model, onChange, reload } from "./model.js";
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
  if (decision && next && view.follow) {
    Object.assign(view, selection([next.id]), { decided: ids.size === 1 ? [...ids][0] : null });
  }
  decideAll(ids, decision, symbol);
}

/** As `decide`, for a set of ids, in one step. */
export function decideAll(ids, decision, symbol) {
  const decided = (item) => ({
    ...item,
    decision: item.score === null && decision !== "rejected" ? "added" : decision,
    symbol: symbol ?? item.symbol,
  });
  return change("POST", "decisions", { items: [...ids], decision, symbol }, (review) => ({
    ...review,
    items: review.items.flatMap((item) => {
      if (!ids.has(item.id)) return item;
      // An added match is nothing but a decision.
      return decision || item.score !== null ? withStatus(decided(item), review.threshold) : [];
    }),
  }));
}

/** The review as it will be once every change made so far is answered. */
const settled = () => allSent().then(() => model.review);

/** Takes away what was said of the last match added, which would pass for news of the next. */
let unsay = null;

export async function addMatch(symbol, box) {
  unsay?.();
  look(selection([]));
  const [before, saving] = [settled(), change("POST", "matches", { sheet: view.sheet, symbol, box })];
  const ticket = changesMade();
  const item = itemOf((await saving)?.id);
  if (!item) return;
  const was = (await before).items.find(({ id, status }) => id === item.id && status !== "rejected");
  if (!view.selected.size && !model.unsaved) reveal([item]);
  if (was && was.symbol !== symbol) {
    const [old, now] = [was.symbol, symbol].map((id) => symbolOf(id).name);
    offerUndo(`That one was found as ${old}. It now counts as ${now} instead.`, saving, ticket);
  } else if (item.excluded) unsay = tell(`That one is in ${item.zone}, where nothing is counted.`);
  else if (was?.status === "match") unsay = tell("That one is counted already.");
}

/** The match that would become an example: the one just decided, or else the only one selected. */
export function exampleToBe() {
  const [item, another] = view.decided ? [itemOf(view.decided)] : selectedItems();
  return item?.decision && !another ? item : null;
}

export async function useAsExample() {
  const item = exampleToBe();
  if (!item) return tell("Select one match that you have accepted, rejected or added.");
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
  if (!model.review[way] && !model.unsaved) return tell(`There is nothing to ${way}.`);
  look(selection([]));
  const before = settled();
  if (!(await change("POST", way))) return;
  const touched = (await before).items.flatMap((old) => {
    const item = itemOf(old.id);
    return item && (item.decision !== old.decision || item.symbol !== old.symbol) ? [item] : [];
  });
  if (touched.length && !view.selected.size && !model.unsaved) reveal(touched, true);
  const label = model.review[way === "undo" ? "redo" : "undo"] ?? "the last change";
  tell(`${way === "undo" ? "Undone" : "Redone"}: ${label}.`);
}

/** The message that offers to undo a step, with that step's label and the count of changes made until then. */
let offer = null;
const isLatest = ({ label, ticket }) => ticket === changesMade() && label === model.review.undo;

/** Tell of the change being saved, with a button that undoes it. The message goes once that would undo another. */
export async function offerUndo(text, saving, ticket = changesMade()) {
  if (!(await saving)) return;
  await reload().catch(() => {});
  const made = { label: model.review.undo, ticket };
  if (!isLatest(made)) return tell(text);
  offer = { ...made, withdraw: tell(text, { label: "Undo", run: () => step("undo") }) };
}

onChange(() => {
  if (!offer || isLatest(offer)) return;
  offer.withdraw();
  offer = null;
});

export const remove = (path, what) => offerUndo(`Removed ${what}.`, change("DELETE", path));
