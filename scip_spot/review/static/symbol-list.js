// The side bar: each symbol with its total, the look-alikes, and the sensitivity.

import { adviceNotes, adviceOn } from "./advice.js";
import { remove, setThreshold, tryThreshold } from "./decisions.js";
import { button, byId, el, keycap, number, plural, redraw, setText, swatch } from "./dom.js";
import { count, filteredOut, leftOut } from "./facts.js";
import { askName } from "./forms.js";
import { icon } from "./icons.js";
import { openMenu } from "./menu.js";
import { model, onChange, send } from "./model.js";
import { address } from "./server.js";
import { filter } from "./tag-filter.js";
import { look, view } from "./view.js";

const picture = (example) => el("img", { class: "example", alt: "", src: address(`examples/${example.id}/picture`) });

function choices(symbol) {
  const examples = symbol.examples.length > 1 ? symbol.examples : [];
  const rename = (name) => send("PATCH", `symbols/${symbol.id}`, { name });
  return [
    { label: "Rename", run: () => askName("Rename symbol", symbol.name, rename) },
    ...examples.map((example, i) => ({
      label: `Remove example ${i + 1}`,
      before: picture(example),
      run: () => remove(`examples/${example.id}`, `an example of ${symbol.name}`),
    })),
    { label: "Remove symbol", detail: "With its matches", run: () => remove(`symbols/${symbol.id}`, symbol.name) },
  ];
}

/** A symbol's row, and a function that brings it up to date. */
function symbolRow(symbol) {
  const { id, name, colour, examples } = symbol;
  const [total, remark] = [el("b", { class: "total" }), el("small")];
  const choose = button(
    {
      class: "quiet choose",
      title: `${name}: click to check only these`,
      "data-key": `choose ${id}`,
      onclick: () => look({ symbol: view.symbol === id ? null : id, panel: "check" }),
    },
    examples[0] ? picture(examples[0]) : swatch(colour),
    el("span", { class: "grow" }, el("span", { class: "name" }, name), remark),
    total,
  );
  const eye = button({
    class: "quiet",
    "data-key": `hide ${id}`,
    onclick() {
      const hidden = new Set(view.hidden);
      if (!hidden.delete(id)) hidden.add(id);
      look({ hidden });
    },
  });
  const more = button(
    { class: "quiet", "aria-label": `More for ${name}`, title: "Rename or remove", "data-key": `more ${id}` },
    icon("more"),
  );
  more.onclick = () => openMenu(more, choices(symbol));
  const [node, advice] = [el("div", { class: "symbol" }, choose, eye, more), el("div")];
  const entry = el("li", {}, node, advice);
  entry.style.setProperty("--colour", colour);

  function update() {
    const [hidden, missing] = [view.hidden.has(id), leftOut(id).length];
    const doubtful = count({ symbol: id, status: "doubtful" });
    const never = missing === model.review.sheets.length;
    setText(total, never && !count({ symbol: id }) ? "–" : number(count({ symbol: id })));
    const gap = never ? "Not searched yet" : `${plural(missing, "sheet")} not searched`;
    const due = model.review.sheets.some((sheet) => sheet.outdated) && "Search again";
    setText(remark, (missing && gap) || due || (doubtful ? `${number(doubtful)} doubtful` : ""));
    remark.classList.toggle("warning", Boolean(missing || due));
    redraw(advice, adviceOn(name), () => adviceNotes(adviceOn(name)));
    node.classList.toggle("chosen", view.symbol === id);
    node.classList.toggle("unseen", hidden);
    choose.setAttribute("aria-pressed", view.symbol === id);
    eye.setAttribute("aria-label", `${hidden ? "Show" : "Hide"} ${name}`);
    eye.title = `${hidden ? "Show" : "Hide"} its marks on the drawing`;
    redraw(eye, hidden, () => icon(hidden ? "hidden" : "eye"));
  }
  return { node: entry, update };
}

function lookAlike(example, i) {
  const label = `Remove look-alike ${i + 1}`;
  const node = button({ class: "quiet", "aria-label": `Look-alike ${i + 1}` }, picture(example));
  node.onclick = () => openMenu(node, [{ label, run: () => remove(`examples/${example.id}`, "a look-alike") }]);
  return node;
}

function filterNote() {
  const { length } = filteredOut();
  const untagged = filteredOut().filter((item) => item.tag === null).length;
  const some = untagged ? `, ${number(untagged)} with no tag` : "";
  const rest = `That leaves out ${plural(length, "match", "matches")}${some}.`;
  return `Counting only tags like ${filter.patterns.join(", ")}. ${length ? rest : ""}`;
}

function mountSensitivity() {
  const slider = byId("sensitivity");
  // More sensitive is a lower threshold, over the same range.
  const mirror = (value) => Number((Number(slider.min) + Number(slider.max) - value).toFixed(2));
  slider.oninput = () => tryThreshold(mirror(slider.valueAsNumber));
  slider.onchange = () => setThreshold(mirror(slider.valueAsNumber));
  // A drag that ends where it began sends no change.
  slider.onpointerup = () => setTimeout(() => model.trial && slider.onchange());
  onChange(() => {
    slider.value = mirror(model.review.threshold);
    slider.disabled = !model.review.symbols.length;
    setText(byId("threshold"), `counts scores from ${Math.round(model.review.threshold * 100)}`);
  });
}

export function mountSymbolList() {
  let rows = [];
  byId("new-symbol").append(icon("add"), "New", keycap("B"));
  byId("new-symbol").onclick = () => look({ tool: "symbol" });
  onChange(() => {
    const { symbols, look_alikes: lookAlikes } = model.review;
    redraw(byId("symbols"), symbols, () => {
      rows = symbols.map(symbolRow);
      return rows.length
        ? rows.map(({ node }) => node)
        : el("li", { class: "empty" }, "The symbols that you tick or box are listed here, each with its count.");
    });
    setText(byId("filtered"), filter.patterns.length ? filterNote() : "");
    redraw(byId("notices"), adviceOn(null), () => adviceNotes(adviceOn(null)));
    for (const row of rows) row.update();
    redraw(byId("look-alikes"), lookAlikes, () =>
      lookAlikes.length ? [el("h3", {}, "Look-alikes, never counted"), ...lookAlikes.map(lookAlike)] : [],
    );
  });
  mountSensitivity();
}
