// The one message at the foot of the drawing. News goes by itself; an error stays until it is closed.

import { button, byId, el } from "./dom.js";
import { icon } from "./icons.js";

const NEWS_MS = 7000;
let timer;

function show(kind, text, action, stays) {
  const clear = () => byId("message").replaceChildren();
  clearTimeout(timer);
  byId("message").replaceChildren(
    el(
      "div",
      { class: `message ${kind}`, role: kind === "error" ? "alert" : null },
      el("span", { class: "grow" }, text),
      action && button({ onclick: () => (clear(), action.run()) }, action.label),
      button({ class: "quiet", "aria-label": "Close message", onclick: clear }, icon("reject")),
    ),
  );
  if (!stays) timer = setTimeout(clear, NEWS_MS);
  const shown = byId("message").firstChild;
  return () => shown.remove();
}

/**
 * @param {?{label: string, run: () => void}} [action]
 * @returns {() => void} Takes the message away.
 */
export const tell = (text, action, { stays = false } = {}) => show("news", text, action, stays);

/** News that the user did not ask for, which must not push an error away. */
export const mention = (text) => byId("message").querySelector(".error") || tell(text);

export const warn = (text) => show("error", text, null, true);
