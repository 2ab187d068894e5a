// The top bar: the project, whether it is saved, undo, and the exports.

import { step } from "./decisions.js";
import { byId, setText } from "./dom.js";
import { download } from "./downloads.js";
import { shortfall } from "./facts.js";
import { icon } from "./icons.js";
import { onKey } from "./keys.js";
import { openMenu } from "./menu.js";
import { missedChoice } from "./missed-panel.js";
import { model, onChange } from "./model.js";
import { filter } from "./tag-filter.js";

const EXPORTS = [
  ["pdf", "Annotated PDF", "The drawings, with a markup on each match"],
  ["xlsx", "Excel workbook", "Totals, and a row for each match"],
  ["csv", "CSV", "A row for each match"],
  ["symbols", "Symbols", "A zipped folder, to use on other jobs"],
];

/** An export counts what the page does, so it takes the filter with it. */
function exportPath(kind) {
  const { patterns } = filter;
  const names = patterns.length > 1 ? ["tag", "split"] : ["tag"];
  return `export/${kind}?${new URLSearchParams(names.flatMap((name) => patterns.map((pattern) => [name, pattern])))}`;
}

export function mountHeader() {
  const keys = { undo: "Ctrl+Z", redo: "Ctrl+Y" };
  for (const way of ["undo", "redo"]) {
    byId(way).prepend(icon(way));
    byId(way).onclick = () => step(way);
    onKey(keys[way].toLowerCase(), () => step(way));
  }
  onKey("ctrl+shift+z", () => step("redo"));
  const exporter = byId("export");
  exporter.append(icon("down"));
  exporter.onclick = () => {
    const choices = EXPORTS.map(([kind, label, detail]) => ({ label, detail, run: () => download(exportPath(kind)) }));
    const only = filter.patterns.length && `Only tags like ${filter.patterns.join(", ")} are exported.`;
    const plain =
      model.review.sheets.some((sheet) => sheet.protected) &&
      "Only the PDF keeps the drawing's password: anyone can read the other exports.";
    openMenu(exporter, [missedChoice(), ...choices], [only, shortfall(), plain].filter(Boolean).join(" "));
  };
  onChange(() => {
    const { review, lost, unsaved } = model;
    document.title = `${review.project} · scip-spot`;
    setText(byId("project"), review.project);
    setText(byId("saved"), lost ? "Offline" : unsaved ? "Saving…" : "Saved");
    for (const way of ["undo", "redo"]) {
      byId(way).disabled = !review[way];
      byId(way).title = review[way] ? `${byId(way).textContent}: ${review[way]} (${keys[way]})` : "";
    }
    exporter.disabled = !review.symbols.length;
    const advice =
      "What you did until now is saved. To go on, run scip-spot review and open the address that it prints.";
    setText(byId("lost"), lost ? `${lost} ${advice}` : "");
  });
}
