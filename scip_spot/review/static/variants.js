// The variants in the side bar: each group that is still undecided, to count, name or dismiss.

import { decideAll, offerUndo } from "./decisions.js";
import { button, byId, el, number, plural, redraw } from "./dom.js";
import { symbolOf, variantGroups } from "./facts.js";
import { mainButton, nameInput, openForm } from "./forms.js";
import { tell } from "./messages.js";
import { changed, onChange, send } from "./model.js";
import { search } from "./search.js";
import { loadThumbnail } from "./thumbnails.js";
import { reveal } from "./view.js";

const AT_A_TIME = 10;
let most = AT_A_TIME;

const idsOf = (items) => items.map((item) => item.id);
const matches = (items) => plural(items.length, "match", "matches");

function picture(items) {
  const image = el("img", { alt: "" });
  loadThumbnail(image, items[0]);
  return image;
}

function askForName(items) {
  const name = nameInput({ placeholder: "For example: Heat detector" });
  const about = el("p", { class: "grow" }, `A new symbol, with ${matches(items)} counted and one as its example.`);
  const fields = [el("div", { class: "row variant-about" }, picture(items), about)];
  fields.push(el("label", { class: "field" }, "Name", name));
  openForm("Name this variant", fields, [mainButton("", "Save")], async () => {
    const given = name.value.trim();
    await send("POST", "variants", { name: given, items: idsOf(items) });
    tell(`Counted ${matches(items)} as ${given}.`, { label: "Search for more", run: () => search(null) });
  });
}

const settle = (items, decision, news) => offerUndo(news, decideAll(new Set(idsOf(items)), decision));

function card(items) {
  const [{ symbol, variant }] = items;
  const { name, colour } = symbolOf(symbol);
  const sheets = new Set(items.map((item) => item.sheet)).size;
  // The second click of a double click would settle the next group, unseen.
  const action = (key, attributes, run, ...children) =>
    button(
      { ...attributes, "data-key": `${key} ${symbol} ${variant}`, onclick: (event) => event.detail < 2 && run() },
      ...children,
    );
  const count = () => settle(items, "accepted", `Counted ${matches(items)} as ${name}.`);
  const dismiss = () => settle(items, "rejected", `Rejected ${matches(items)}.`);
  const title = el("span", { class: "name" }, `${name}, variant ${variant}`);
  const node = el(
    "li",
    { class: "variant" },
    action(
      "show",
      { class: "quiet show", title: "Select them in the grid" },
      () => reveal(items, true),
      picture(items),
      el("span", { class: "grow" }, title, el("small", {}, `on ${plural(sheets, "sheet")}`)),
      el("b", { class: "total" }, number(items.length)),
    ),
    el(
      "div",
      { class: "row" },
      action("count", { class: "grow", title: `Count as ${name}` }, count, el("span", {}, `Count as ${name}`)),
      action("name", { title: "Make it a symbol of its own" }, () => askForName(items), "Name…"),
      action("dismiss", { class: "quiet", title: "Reject them all" }, dismiss, "Dismiss"),
    ),
  );
  node.style.setProperty("--colour", colour);
  return node;
}

function showMore() {
  most += AT_A_TIME;
  changed();
}

export function mountVariants() {
  onChange(() => {
    const groups = variantGroups();
    const shown = groups.slice(0, most);
    const facts = [groups.length, shown.map((items) => [symbolOf(items[0].symbol), items[0].variant, idsOf(items)])];
    const rest = groups.length - shown.length;
    byId("variants").hidden = !groups.length;
    redraw(byId("variants"), facts, () => [
      el("h3", { class: "note" }, "Variants: alike, but not counted"),
      el("ul", {}, shown.map(card)),
      rest && button({ class: "quiet", "data-key": "more", onclick: showMore }, plural(rest, "more group")),
    ]);
  });
}
