// The one message at the foot of the drawing. News goes by itself; an error stays until it is closed.

import { button, byId, el } from "./dom.js";
import { icon } from "./icons.js";

const NEWS_MS = 7000;
let timer;

function show(kind, text, action) {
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
  if (kind === "news") timer = setTimeout(clear, NEWS_MS);
}

/** @param {{label: string, run: () => void}} [action] */
export const tell = (text, action) => show("news", text, action);

/** News that the user did not ask for, which must not push an error away. */
export const mention = (text) => byId("message").querySelector(".error") || tell(text);

export const warn = (text) => show("error", text);
