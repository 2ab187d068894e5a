// Forms in a dialog.

import { button, el, keycap } from "./dom.js";

/**
 * Open a form. It stays open, with the reason, if `submit` fails.
 * @param {(choice: string) => Promise<void>} submit Gets the value of the button that was pressed.
 */
export function openForm(title, fields, buttons, submit) {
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

export const nameInput = (attributes) =>
  el("input", {
    type: "text",
    required: true,
    pattern: ".*\\S.*",
    autofocus: true,
    autocomplete: "off",
    ...attributes,
  });

export const mainButton = (value, label) => el("button", { class: "primary", value }, label, keycap("Enter"));

/** @param {(name: string) => Promise<void>} save */
export function askName(title, old, save) {
  const name = nameInput({ value: old });
  const field = el("label", { class: "field" }, "Name", name);
  openForm(title, field, [mainButton("", "Rename")], () => save(name.value.trim()));
  name.select();
}
