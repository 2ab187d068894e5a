// The top bar: the project, whether it is saved, undo, and the exports.

import { step } from "./decisions.js";
import { byId, el, setText } from "./dom.js";
import { shortfall } from "./facts.js";
import { icon } from "./icons.js";
import { onKey } from "./keys.js";
import { openMenu } from "./menu.js";
import { tell, warn } from "./messages.js";
import { allSent, model, onChange } from "./model.js";
import { request } from "./server.js";

const EXPORTS = [
  ["pdf", "Marked PDF", "The drawings, with a markup on each match"],
  ["xlsx", "Excel workbook", "Totals, and a row for each match"],
  ["csv", "CSV", "A row for each match"],
  ["symbols", "Symbols", "A zipped folder, to use on other jobs"],
];

function fileName(response) {
  const header = response.headers.get("Content-Disposition");
  const encoded = header.match(/filename\*=utf-8''([^;]+)/i);
  return encoded ? decodeURIComponent(encoded[1]) : header.match(/filename="([^"]+)"/)[1];
}

async function download(kind) {
  tell("Preparing the export…");
  try {
    await allSent();
    const response = await request("GET", `export/${kind}`);
    const [href, name] = [URL.createObjectURL(await response.blob()), fileName(response)];
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    tell(`Exported ${name}. It is with your downloads.`);
  } catch (error) {
    warn(`Not exported. ${error.message}`);
  }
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
    const choices = EXPORTS.map(([kind, label, detail]) => ({ label, detail, run: () => download(kind) }));
    openMenu(exporter, choices, shortfall());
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
