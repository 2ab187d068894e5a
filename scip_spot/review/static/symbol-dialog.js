// The dialogs that name a boxed symbol and rename one.

import { button, el, keycap } from "./dom.js";
import { Eraser } from "./eraser.js";
import { icon } from "./icons.js";
import { model, send } from "./model.js";
import { search } from "./search.js";
import { look } from "./view.js";

/**
 * Open a form. It stays open, with the reason, if `submit` fails.
 * @param {(choice: string) => Promise<void>} submit Gets the value of the button that was pressed.
 */
function openForm(title, fields, buttons, submit) {
  const problem = el("p", { class: "problem", role: "alert" });
  const controls = el("fieldset", { class: "row" }, buttons);
  const saving = el("small", { class: "saving", role: "status" }, "Saving…");
  async function onsubmit(event) {
    event.preventDefault();
    controls.disabled = true;
    problem.textContent = "";
    controls.append(saving);
    try {
      await submit(event.submitter.value);
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      controls.disabled = false;
      saving.remove();
    }
  }
  const dialog = el(
    "dialog",
    { class: "form", "aria-label": title, onclose: () => dialog.remove() },
    el("form", { onsubmit }, el("h2", {}, title), fields, problem, controls),
  );
  controls.append(button({ class: "quiet last", onclick: () => dialog.close() }, "Cancel"));
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, problem };
}

const nameInput = (attributes) =>
  el("input", {
    type: "text",
    required: true,
    pattern: ".*\\S.*",
    autofocus: true,
    autocomplete: "off",
    ...attributes,
  });

const mainButton = (value, label) => el("button", { class: "primary", value }, label, keycap("Enter"));

export function nameSymbol(sheet, box) {
  const { symbols, sheets } = model.review;
  const known = el("small", {});
  const name = nameInput({
    list: "symbol-names",
    placeholder: "For example: Smoke detector",
    oninput() {
      const again = symbols.some((symbol) => symbol.name === name.value.trim());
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

export function renameSymbol(symbol) {
  const name = nameInput({ value: symbol.name });
  openForm("Rename symbol", el("label", { class: "field" }, "Name", name), [mainButton("", "Rename")], () =>
    send("PATCH", `symbols/${symbol.id}`, { name: name.value.trim() }),
  );
  name.select();
}
