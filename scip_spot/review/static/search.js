// Starting, following and cancelling a search.

import { button, byId, el, number, plural, redraw, setText } from "./dom.js";
import { count, shortfall, variantGroups } from "./facts.js";
import { tell, warn } from "./messages.js";
import { changed, model, onChange, send } from "./model.js";
import { sentence } from "./server.js";
import { view } from "./view.js";

/** A search that was asked for while another ran. */
let waiting = null;
let wasRunning = false;
let cancelled = false;

/** @param {number[] | null} sheets Null for all. */
export async function search(sheets) {
  if (model.search.running) {
    waiting = {
      sheets: waiting && !(waiting.sheets && sheets) ? null : sheets && [...(waiting?.sheets ?? []), ...sheets],
    };
    return tell("This search will start when the one under way is done.");
  }
  try {
    await send("POST", "search", { sheets, first: view.sheet });
    model.search = { running: true, doing: "Starting", done: 0, total: 0 };
    changed();
  } catch (error) {
    warn(`The search did not start. ${error.message}`);
  }
}

function cancel() {
  [waiting, cancelled] = [null, true];
  send("DELETE", "search").catch((error) => warn(error.message));
}

function reportEnd() {
  const found = `${number(count())} counted, ${number(count({ status: "doubtful" }))} doubtful`;
  const { length } = variantGroups();
  const variants = length ? ` See ${plural(length, "variant")} on the left.` : "";
  const advice = model.review.advice.some(({ symbol }) => symbol) ? " Mind the warnings beside the counts." : "";
  if (model.search.error) warn(`The search stopped. ${sentence(model.search.error)}`);
  else if (model.search.doing === "Cancelled") tell(`Search cancelled. Finished sheets are kept. ${shortfall() ?? ""}`);
  else tell(`Search ended: ${found}. ${shortfall() ?? "Check them on the right."}${variants}${advice}`);
  const next = waiting;
  [waiting, cancelled] = [null, false];
  if (next) queueMicrotask(() => search(next.sheets));
}

function controls(sheets, ready, due) {
  const start = (label, which, main) =>
    button(
      { class: main ? "primary" : null, disabled: !ready, "data-key": label, onclick: () => search(which()) },
      label,
    );
  if (sheets === 1) return start("Search the sheet", () => null, due);
  return [start("Search this sheet", () => [view.sheet], false), start("Search all sheets", () => null, due)];
}

export function mountSearch() {
  const [doing, bar] = [el("p", { class: "doing" }), el("progress", { "aria-label": "Progress of the search" })];
  onChange(() => {
    const { running, done, total } = model.search;
    const { sheets, symbols } = model.review;
    if (wasRunning && !running) reportEnd();
    wasRunning = running;
    const due = symbols.length > 0 && sheets.some((sheet) => sheet.unsearched.length || sheet.outdated);
    redraw(byId("search"), [running, sheets.length, symbols.length > 0, due], () =>
      running
        ? [el("div", { class: "grow" }, doing, bar), button({ onclick: cancel }, "Cancel")]
        : controls(sheets.length, symbols.length > 0, due),
    );
    const progress = total > 1 && done ? ` (${done} of ${total})` : "";
    setText(doing, cancelled ? "Cancelling…" : `${model.search.doing || "Searching"}${progress}…`);
    if (total > 1 && done) bar.value = done / total;
    else bar.removeAttribute("value");
  });
}
