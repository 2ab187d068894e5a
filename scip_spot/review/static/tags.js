// The strip that filters by tag and lists the doubts about tags, and the dialog that corrects a tag.

import { button, el, number, setText } from "./dom.js";
import { reaches, symbolOf, tagDoubts } from "./facts.js";
import { mainButton, nameInput, openForm } from "./forms.js";
import { changed, model, onChange, send } from "./model.js";
import { filter, readPatterns } from "./tag-filter.js";
import { look, view } from "./view.js";

const DOUBTS = {
  untagged: ["No tag", "List the counted matches that have no tag"],
  repeated: ["Used twice", "List the counted matches that share a tag with another"],
};

/** @param {string[]} panels The ids of the panels that it is shown over. */
export function createTagStrip(panels) {
  const input = el("input", {
    type: "text",
    class: "grow",
    "aria-label": "Count only these tags",
    placeholder: "Tag, as WMS*",
    title: "* is anything, ? a character and # a number. Put commas between several patterns.",
    oninput() {
      filter.patterns = readPatterns(input.value);
      changed();
    },
  });
  const chips = Object.entries(DOUBTS).map(([doubt, [label, title]]) => {
    const size = el("b");
    function onclick() {
      const again = view.doubt === doubt && view.panel === "check";
      const list = tagDoubts()[doubt].every((item) => item.score !== null && !reaches(item, model.review.threshold));
      look({ doubt: again ? null : doubt, panel: "check", list: list && !again ? "doubtful" : "found" });
    }
    return { doubt, size, node: button({ class: "quiet", title, onclick }, `${label} `, size) };
  });
  const node = el("div", { id: "tag-strip", class: "row" }, input, ...chips.map((chip) => chip.node));
  onChange(() => {
    const inUse = filter.patterns.length || view.doubt || model.review.items.some((item) => item.texts.length);
    node.hidden = !inUse || !panels.includes(view.panel);
    input.classList.toggle("on", filter.patterns.length > 0);
    for (const { doubt, size, node } of chips) {
      setText(size, number(tagDoubts()[doubt].length));
      node.setAttribute("aria-pressed", view.doubt === doubt && view.panel === "check");
      node.disabled = view.doubt !== doubt && !tagDoubts()[doubt].length;
    }
  });
  return node;
}

export function correctTag(item) {
  const tag = nameInput({ value: item.tag ?? "", required: false, pattern: null, placeholder: "No tag" });
  const fields = [
    el("label", { class: "field" }, "Tag", tag),
    el("small", {}, `Leave it empty for no tag.${item.decision ? "" : " Saving also accepts the match."}`),
  ];
  const buttons = [
    mainButton("given", "Save"),
    item.tag_by_hand && el("button", { value: "read" }, "Use the drawing's tag"),
  ];
  openForm(`Tag of this ${symbolOf(item.symbol).name}`, fields, buttons, (choice) =>
    send("POST", "tags", { item: item.id, tag: choice === "read" ? null : tag.value }),
  );
  tag.select();
}
