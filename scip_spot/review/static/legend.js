// Boxing a legend, and choosing which of its rows become symbols.

import { el, plural, setText } from "./dom.js";
import { folded } from "./facts.js";
import { mainButton, nameInput, openForm } from "./forms.js";
import { tell, warn } from "./messages.js";
import { model, onChange, send } from "./model.js";
import { search } from "./search.js";
import { address, ask, sentence } from "./server.js";
import { MOVING } from "./tools.js";
import { look, view } from "./view.js";

const LINE_PIXELS = 15;

let reading = false;
/** Names typed in a dialog that was closed unsaved, by their row's place. */
const drafts = new Map();

const picture = (sheet, box, size) =>
  el("img", { class: "example", alt: "", loading: "lazy", src: address(`sheets/${sheet}/crop`, { box, size }) });

/** @param {number} line The height of one line of the legend's text. */
function createRow(sheet, row, i, line) {
  const place = [sheet, ...row.box.map(Math.round)].join();
  const name = nameInput({
    value: drafts.get(place) ?? row.name,
    autofocus: false,
    "aria-label": `Name of row ${i + 1}`,
    oninput: () => drafts.set(place, name.value),
  });
  const tick = el("input", { type: "checkbox", checked: true, "aria-label": `Count ${row.printed}` });
  const remark = el("small", { class: "warning" });
  const [x0, y0, x1, y1] = row.caption;
  const src = address(`sheets/${sheet}/crop`, { box: [x0 - 1, y0 - 1, x1 + 1, y1 + 1], size: 1024 });
  const printed = el("img", { class: "printed", alt: `Printed as ${row.printed}`, loading: "lazy", src });
  printed.style.height = `${(LINE_PIXELS * (y1 - y0)) / line}px`;
  const node = el(
    "li",
    { class: "row" },
    el("label", { class: "row" }, tick, picture(sheet, row.box, 128)),
    el("div", { class: "grow named" }, printed, name, remark),
  );
  return { row, name, tick, remark, node };
}

function skippedRows(sheet, skipped) {
  const line = ({ text, box, reason }) =>
    el(
      "li",
      { class: "row skipped" },
      picture(sheet, box, 256),
      el("span", { class: "grow" }, text || "A row with no text", el("small", {}, sentence(reason))),
    );
  return skipped.length
    ? [el("li", {}, el("h3", {}, `${plural(skipped.length, "row")} skipped`)), ...skipped.map(line)]
    : [];
}

/** The symbol that a row was added as before, if any. */
function symbolAt(sheet, { name, box: [x0, y0, x1, y1] }) {
  const isHere = (example) => example.sheet === sheet && example.box?.[0] < x1 && example.box[2] > x0;
  const isRow = (example) => isHere(example) && example.box[1] < y1 && example.box[3] > y0;
  return model.review.symbols.find((symbol) => symbol.name === name && symbol.examples.some(isRow));
}

function chooseRows(sheet, { box, rows: read, skipped, notices }) {
  const line = Math.min(...read.map(({ caption }) => caption[3] - caption[1]));
  const rows = read.map((row, i) => createRow(sheet, row, i, line));
  const ticked = () => rows.filter(({ tick }) => tick.checked);
  const all = el("input", {
    type: "checkbox",
    oninput: () => rows.forEach(({ tick }) => (tick.checked = all.checked)),
  });
  const [tally, buttons] = [el("span"), [mainButton("search", "Add and search"), el("button", {}, "Add only")]];
  const known = new Map(); // each row's symbol by its id, which outlasts renaming
  function update() {
    const taken = new Set(model.review.symbols.map(({ name }) => folded(name)));
    for (const { row, name, tick, remark } of rows) {
      name.disabled = !tick.checked;
      known.set(row, symbolAt(sheet, row)?.id ?? known.get(row));
      const [typed, own] = [folded(name.value), model.review.symbols.find(({ id }) => id === known.get(row))];
      let text = taken.has(typed) ? "Joins the symbol of this name" : own ? `Renames ${own.name}` : "";
      if (own && folded(own.name) === typed) text = "Added already";
      setText(remark, tick.checked ? text : "");
      if (tick.checked) taken.add(typed);
    }
    const { length } = ticked();
    Object.assign(all, { checked: length === rows.length, indeterminate: length > 0 && length < rows.length });
    const others = skipped.length
      ? ` ${plural(skipped.length, "other row was", "other rows were")} skipped: see the end.`
      : "";
    setText(tally, `${length} of ${plural(rows.length, "symbol")} ticked.${others}`);
    for (const each of buttons) each.disabled = !length;
  }
  const fields = [
    el("p", {}, "Untick what you do not want, and correct any name. Nothing inside the legend's box is counted."),
    ...notices.map((text) => el("p", { class: "note" }, sentence(text))),
    el("label", { class: "row" }, all, tally),
    el("ul", { class: "legend-rows" }, ...rows.map(({ node }) => node), ...skippedRows(sheet, skipped)),
  ];
  const { dialog } = openForm("Symbols in the legend", fields, buttons, async (choice) => {
    const chosen = ticked().map(({ row, name }) => ({ ...row, name: name.value.trim() }));
    await send("POST", "legends", { sheet, box, rows: chosen });
    drafts.clear();
    look({ tool: "select" });
    if (choice === "search") await search(null);
  });
  dialog.addEventListener("input", update);
  // Another tab may add or rename a symbol meanwhile.
  dialog.addEventListener("close", onChange(update));
  update();
  buttons[0].focus();
}

/** @type {import("./stage.js").Tool} */
export const legendTool = {
  id: "legend",
  label: "Box a legend",
  icon: "legend",
  key: "l",
  hint: () => [
    el("span", {}, el("strong", {}, "Drag a box round the whole legend, with its names."), el("small", {}, MOVING)),
  ],
  async box(box) {
    if (reading) return;
    const { sheet } = view;
    reading = true;
    const done = tell("Reading the legend…", null, { stays: true });
    try {
      const legend = await ask("POST", "legends/reading", { sheet, box });
      done();
      chooseRows(sheet, legend);
    } catch (error) {
      warn(error.message);
    }
    reading = false;
  },
};
