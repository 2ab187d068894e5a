// The searches' advice, in words that fit the page: it has no flags.

import { el } from "./dom.js";
import { model } from "./model.js";

const BOX_AGAIN = "Box a clean one on the drawing, under the same name.";
const REMEDIES = {
  nothing_found: BOX_AGAIN,
  only_example: BOX_AGAIN,
  mostly_doubtful: "Decide a few of them, make them examples, and search again.",
  size_limit: "Box one of that size too, under the same name.",
  other_size: "If it is drawn at another scale, box one there.",
  too_small: "Use a finer scan.",
  too_large: "Box just the symbol.",
  plain_example: "Check the matches, or box more of the symbol.",
  example_in_legend: "Reject it, or draw a zone round the legend and count nothing in it.",
};

function inWords({ kind, message }) {
  const sentences = message.split(/(?<=\.) (?=[A-Z])/);
  const kept = sentences.filter((sentence) => !/ --[a-z]/.test(sentence) || sentences.length === 1);
  return [...kept, kept.length < sentences.length && REMEDIES[kind]].filter(Boolean).join(" ");
}

/** What is said of the symbol with that name, or with null of them all. */
export const adviceOn = (name) => model.review.advice.filter(({ symbol }) => symbol === name).map(inWords);

/** Each shows its first lines until it is opened, so that the counts stay in sight. */
export const adviceNotes = (texts) =>
  texts.map((text) => el("details", { class: "note advice" }, el("summary", { title: text }, text)));
