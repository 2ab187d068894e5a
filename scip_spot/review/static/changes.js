// The last comparison with the old revision, and its marks on the open sheet.

import { sheetOf } from "./facts.js";
import { warn } from "./messages.js";
import { changed, model, onChange, send } from "./model.js";
import { outline, writeLabel } from "./paint.js";
import { ask } from "./server.js";
import { look, view } from "./view.js";
import { showPlace } from "./viewer.js";

export const KINDS = {
  added: { label: "Added", colour: "#1a7f4b" },
  removed: { label: "Removed", colour: "#c92a2a" },
  moved: { label: "Moved", colour: "#1d5fd1" },
  replaced: { label: "Replaced", colour: "#b25e00" },
  retagged: { label: "Retagged", colour: "#007a82" },
};
/** With more changes in sight than this, their labels would hide the drawing. */
const MOST_LABELS = 60;

/** `found` is the server's last comparison or null, and `chosen` one of its changes or null. */
export const comparison = { found: null, chosen: null };
let loaded = 0;

export const sheetNamed = (file, page) => model.review.sheets.find((each) => each.file === file && each.page === page);

export async function compare() {
  try {
    await send("POST", "comparison");
    model.comparing = { number: model.comparing.number, running: true, doing: "Starting", done: 0, total: 0 };
    changed();
  } catch (error) {
    warn(`The comparison did not start. ${error.message}`);
  }
}

export const cancel = () => send("DELETE", "comparison").catch((error) => warn(error.message));

export function choose(change) {
  comparison.chosen = change;
  const sheet = sheetNamed(change.file, change.page);
  look(sheet ? { sheet: sheet.id } : {});
  if (sheet) showPlace(change.box);
}

function changesHere() {
  const sheet = sheetOf(view.sheet);
  const all = (view.panel === "changes" && comparison.found?.changes) || [];
  return all.filter(({ file, page }) => file === sheet?.file && page === sheet.page);
}

export const changeAt = ([x, y]) =>
  changesHere().find(({ box }) => x > box[0] && x < box[2] && y > box[1] && y < box[3]);

/** @param {import("./viewer.js").Camera} camera */
export function paintChanges(context, camera) {
  const here = changesHere();
  for (const change of here) {
    const { label, colour } = KINDS[change.kind];
    if (change === comparison.chosen) {
      Object.assign(context, { strokeStyle: "#ffd60acc", lineWidth: 12, lineJoin: "round" }).setLineDash([]);
      outline(context, change.polygon, camera);
      context.stroke();
    }
    Object.assign(context, { strokeStyle: colour, fillStyle: `${colour}28`, lineWidth: 1 }).setLineDash([2, 3]);
    if (change.kind === "moved" && change.was) {
      outline(context, change.was, camera);
      context.stroke();
    }
    Object.assign(context, { lineWidth: 2 }).setLineDash(change.status === "doubtful" ? [5, 4] : []);
    outline(context, change.polygon, camera);
    context.fill();
    context.stroke();
    if (here.length > MOST_LABELS && change !== comparison.chosen) continue;
    const corner = [change.box[0] * camera.scale + camera.left, change.box[1] * camera.scale + camera.top - 3];
    writeLabel(context, change.status === "doubtful" ? `${label}?` : label, corner, colour);
  }
}

onChange(async () => {
  const { number, running } = model.comparing;
  if (running || number === loaded) return;
  loaded = number;
  try {
    const found = await ask("GET", "comparison");
    found?.changes.forEach((change, i) => (change.number = i));
    Object.assign(comparison, { found, chosen: null });
    changed();
  } catch (error) {
    warn(`The changes cannot be shown. ${error.message}`);
  }
});
