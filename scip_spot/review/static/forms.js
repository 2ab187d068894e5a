// Forms in a dialog.

import { button, el, keycap } from "./dom.js";
import { tell, warn } from "./messages.js";

/**
 * Open a form. It stays open while `submit` runs, and with the reason if that fails.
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
      if (!dialog.open) tell(`${title}: saved.`);
      dialog.close();
    } catch (error) {
      if (!dialog.open) warn(`${title}: not saved. ${error.message}`);
      problem.textContent = error.message;
      controls.disabled = false;
      saving.remove();
    }
  }
  // A browser heeds this only once, so the outcome is told if the dialog is closed all the same.
  function oncancel(event) {
    if (!controls.disabled) return;
    event.preventDefault();
    saving.textContent = "Saving… It is too late to cancel, but you can undo it.";
  }
  const dialog = el(
    "dialog",
    { class: "form", "aria-label": title, oncancel, onclose: () => dialog.remove() },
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
