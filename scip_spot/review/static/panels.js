// The tabs on the right.

import { button, byId, el } from "./dom.js";
import { onChange } from "./model.js";
import { look, view } from "./view.js";

/**
 * @typedef {object} Panel
 * @property {string} id
 * @property {string} label
 * @property {() => boolean} [usable] Whether it has a tab at all.
 * @property {(node: HTMLElement) => () => void} mount Fills the node, and returns what keeps it up to date while shown.
 */

/** @param {Panel[]} panels */
export function mountPanels(panels) {
  panels.forEach(({ id, label, usable, mount }) => {
    const tab = button(
      { id: `tab-${id}`, role: "tab", "aria-controls": id, onclick: () => look({ panel: id }) },
      label,
    );
    const node = el("section", { id, role: "tabpanel", "aria-labelledby": tab.id });
    byId("tabs").append(tab);
    byId("panels").append(node);
    const update = mount(node);
    onChange(() => {
      tab.hidden = usable?.() === false;
      node.hidden = view.panel !== id;
      tab.setAttribute("aria-selected", !node.hidden);
      if (!node.hidden) update();
    });
  });
}
