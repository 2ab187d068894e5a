// The dialog that names a boxed symbol.

import { button, el } from "./dom.js";
import { Eraser } from "./eraser.js";
import { folded } from "./facts.js";
import { mainButton, nameInput, openForm } from "./forms.js";
import { icon } from "./icons.js";
import { model, send } from "./model.js";
import { search } from "./search.js";
import { look } from "./view.js";

export function nameSymbol(sheet, box) {
  const { symbols, sheets } = model.review;
  const known = el("small", {});
  const name = nameInput({
    list: "symbol-names",
    placeholder: "For example: Smoke detector",
    oninput() {
      const again = symbols.some((symbol) => folded(symbol.name) === folded(name.value));
      known.textContent = again ? "You have this symbol already, so this becomes another example of it." : "";
    },
  });
  const canvas = el("canvas", { role: "img", "aria-label": "The boxed symbol. Drag over stray ink to rub it out." });
  const brush = el("input", { type: "range", min: 3, max: 40, value: 12 });
  const undo = button({ class: "quiet", disabled: true, onclick: () => eraser.undo() }, icon("undo"), "Undo rubbing");
  const afterStroke = () => {
    undo.disabled = !eraser.strokes.length;
    // After the browser has moved the focus for the click, so that the user can go on typing or press Enter.
    setTimeout(() => name.focus());
  };
  const easel = el("div", { class: "easel" }, canvas);
  const eraser = new Eraser(canvas, box, () => brush.valueAsNumber, afterStroke);
  const fields = [
    el("label", { class: "field" }, "Name", name),
    known,
    el(
      "datalist",
      { id: "symbol-names" },
      symbols.map((symbol) => el("option", { value: symbol.name })),
    ),
    el("p", {}, el("strong", {}, "Any wires or text in the box? "), "Drag over them to rub them out."),
    easel,
    el("div", { class: "row" }, el("label", { class: "row grow" }, "Eraser size", brush), undo),
  ];
  const buttons = [
    mainButton("all", sheets.length > 1 ? `Search all ${sheets.length} sheets` : "Search"),
    sheets.length > 1 && el("button", { value: "sheet" }, "Search this sheet"),
    el("button", { value: "later", title: "Keep the symbol, and box others before searching" }, "Save only"),
  ];
  const { problem } = openForm("New symbol", fields, buttons, async (choice) => {
    await send("POST", "symbols", { name: name.value.trim(), sheet, box, erased: eraser.strokes });
    if (choice === "later") return;
    look({ tool: "select" });
    await search(choice === "all" ? null : [sheet]);
  });
  eraser.load(sheet).catch((error) => (problem.textContent = error.message));
}
