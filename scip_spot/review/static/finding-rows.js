// What the panels "Discover" and "What did I miss?" both show.

import { cancel, colourOf, discovery, nameOf, visit } from "./discovery.js";
import { button, el, number } from "./dom.js";
import { nameInput } from "./forms.js";
import { changed, model } from "./model.js";
import { address, sentence } from "./server.js";

export const note = (text) => el("p", { class: "note" }, text);

export const groupPicture = (group) =>
  el("img", { class: "example", alt: "", src: address(`discovery/${discovery.found.run}/groups/${group.number}`) });

export function progress() {
  const { doing, done, total } = model.discovering;
  const bar = el("progress", { "aria-label": "Progress of the look", value: done > 0 && done / total });
  const text = `${doing}${total > 1 ? ` (${done + 1} of ${total})` : ""}…`;
  const stop = button({ "data-key": "stop", onclick: cancel }, "Stop looking");
  return el("div", { class: "row head" }, el("div", { class: "grow doing" }, text, bar), stop);
}

/** Why the last look gave nothing, or not everything. */
export function troubles() {
  const { error, doing } = model.discovering;
  return [
    error && note(`The look failed. ${sentence(error)}`),
    doing === "Cancelled" && note("The look was stopped."),
    ...(discovery.found?.left_out ?? []).map((reason) => note(`Not looked at: ${sentence(reason)}`)),
  ];
}

/** A group's picture, name and count, between two controls. `update` shows what was chosen or typed since. */
export function groupRow(group, before, after, onRename = () => {}) {
  const name = nameInput({
    autofocus: false,
    placeholder: group.name,
    "aria-label": `Name of ${group.name}`,
    "data-key": `name ${group.key}`,
    oninput() {
      discovery.names.set(group.key, name.value);
      onRename();
      changed();
    },
  });
  const show = button(
    {
      class: "quiet",
      title: "Show each place in turn",
      "aria-label": `Show ${group.name}`,
      "data-key": `show ${group.key}`,
      onclick: () => visit(group),
    },
    groupPicture(group),
  );
  const [remark, total] = [el("small"), el("b", { class: "found" }, number(group.places.length))];
  const node = el("li", { class: "row group" }, before, show, el("div", { class: "grow" }, name, remark), total, after);
  node.style.setProperty("--colour", colourOf(group));
  function update(text) {
    if (name.value !== nameOf(group)) name.value = nameOf(group);
    const isChosen = discovery.chosen === group.key;
    node.classList.toggle("chosen", isChosen);
    const where = isChosen && `Place ${discovery.step + 1} of ${group.places.length}`;
    remark.textContent = [text, where].filter(Boolean).join(" · ");
  }
  return { group, node, update };
}
