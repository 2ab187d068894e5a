// A menu that drops from a button.

import { button, el, keycap } from "./dom.js";

/**
 * @param {HTMLElement} anchor
 * @param {{label: string, run: () => void, detail?: string, before?: Node, key?: string, urgent?: boolean}[]} choices
 * @param {string} [note] A warning, shown above the choices.
 */
export function openMenu(anchor, choices, note) {
  const rows = choices.map(({ label, run, detail, before, key, urgent }) =>
    button(
      { role: "menuitem", class: urgent && "urgent", onclick: () => (menu.close(), run()) },
      before,
      el("span", { class: "grow" }, label, detail && el("small", {}, detail)),
      key && keycap(key),
    ),
  );
  const menu = el(
    "dialog",
    {
      class: "menu",
      onclose: () => menu.remove(),
      onclick: (event) => event.target === menu && menu.close(),
      onkeydown(event) {
        const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
        const chosen = rows[choices.findIndex(({ key }) => key === event.key)];
        if (!step && !chosen) return;
        event.preventDefault();
        if (chosen) chosen.click();
        else rows.at((rows.indexOf(document.activeElement) + step) % rows.length).focus();
      },
    },
    note && el("p", { class: "note" }, note),
    el("div", { role: "menu" }, rows),
  );
  document.body.append(menu);
  menu.showModal();
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight + 8 < innerHeight;
  menu.style.left = `${Math.min(left, innerWidth - menu.offsetWidth - 8)}px`;
  menu.style.top = `${fitsBelow ? bottom + 4 : Math.max(8, top - menu.offsetHeight - 4)}px`;
}
