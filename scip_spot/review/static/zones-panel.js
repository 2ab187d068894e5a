// The zones, each with what it holds.

import { remove } from "./decisions.js";
import { button, el, keycap, number, plural, redraw, swatch } from "./dom.js";
import { count, passing, reaches, remember, sheetName, shortfall } from "./facts.js";
import { askName } from "./forms.js";
import { icon } from "./icons.js";
import { openMenu } from "./menu.js";
import { tell } from "./messages.js";
import { change, model, send } from "./model.js";
import { boundsOf } from "./paint.js";
import { sentence } from "./server.js";
import { look } from "./view.js";
import { showArea } from "./viewer.js";
import { zoneColour } from "./zones.js";

async function importMarkups() {
  const answer = await change("POST", "zones/markups");
  if (!answer) return;
  const news = answer.added ? `Imported ${plural(answer.added, "zone")}.` : "The markups are all zones already.";
  tell([news, ...answer.notices.map(sentence)].join(" "), null, { stays: answer.notices.length > 0 });
}

function choices({ id, name, excluded }) {
  const path = `zones/${id}`;
  return [
    { label: "Rename", run: () => askName("Rename zone", name, (name) => send("PATCH", path, { name })) },
    {
      label: excluded ? "Count what is in it" : "Count nothing in it",
      run: () => change("PATCH", path, { excluded: !excluded }),
    },
    { label: "Remove zone", run: () => remove(path, name) },
  ];
}

/** Outlines of one name are one zone. It has a figure for each sheet, unless any of them is on every sheet. */
const parts = remember((items, zones, threshold) => {
  const wouldCount = (item) => item.status !== "rejected" && (item.decision || reaches(item, threshold));
  const key = (name, excluded, sheet = null) => JSON.stringify([name, excluded, sheet]);
  const everywhere = new Set(zones.filter((zone) => zone.sheet === null).map((zone) => key(zone.name, zone.excluded)));
  const partOf = (name, { excluded, sheet }) => key(name, excluded, everywhere.has(key(name, excluded)) ? null : sheet);
  const held = Map.groupBy(items.filter(wouldCount), (item) => item.zone && partOf(item.zone, item));
  const outlines = Map.groupBy(zones, (zone) => partOf(zone.name, zone));
  const size = (part) => held.get(part)?.length ?? 0;
  return { zoned: [...outlines].map(([part, own]) => ({ own, held: size(part) })), unzoned: size(null) };
});

const sumRow = (label, figure) =>
  el("li", { class: "row sum" }, el("span", { class: "grow" }, label), el("b", { class: "total" }, number(figure)));

function zoneRow(zone, held, isFirstPart) {
  const { id, name, sheet, polygon, excluded } = zone;
  function onclick() {
    if (sheet !== null) look({ sheet });
    showArea(boundsOf(polygon));
  }
  const place = el("small", {}, sheet === null ? "Every sheet" : sheetName(sheet));
  const figure = excluded ? el("small", {}, `${number(held)} left out`) : el("b", { class: "total" }, number(held));
  const more = button({ class: "quiet", "aria-label": `More for ${name}`, "data-key": `more ${id}` }, icon("more"));
  more.onclick = () => openMenu(more, choices(zone));
  const go = button(
    { class: "quiet entry", "data-key": `go ${id}`, onclick },
    swatch(zoneColour(zone)),
    el("span", { class: "grow" }, name, place),
    isFirstPart ? figure : el("small", {}, "counted above"),
  );
  return el("li", { class: "row" }, go, more);
}

/** @type {import("./panels.js").Panel} */
export const zonesPanel = {
  id: "zones",
  label: "Zones",
  mount(node) {
    const list = el("div", { class: "scroll" });
    const draw = button({ class: "grow", onclick: () => look({ tool: "zone" }) }, "Draw a zone", keycap("Z"));
    const title = "Make a zone of each named polygon or rectangle that is marked up on the PDFs";
    const read = button({ class: "grow", title, onclick: importMarkups }, "Import PDF markups");
    node.append(el("div", { class: "row head" }, draw, read), list);
    return () => {
      const { zones, threshold, revision } = model.review;
      const [{ zoned, unzoned }, note] = [parts(passing(), zones, threshold), shortfall()];
      redraw(list, [revision, zoned.map(({ held }) => held), unzoned, note], () => {
        if (!zones.length) {
          const text = "Zones split the counts by room or area. One can also leave out a title block or a detail.";
          return el("p", { class: "empty" }, text);
        }
        const rows = zoned.flatMap(({ own, held }) => own.map((zone, i) => zoneRow(zone, held, i === 0)));
        const totals = button({ onclick: () => look({ panel: "totals", split: "zone" }) }, "Show each symbol by zone");
        return [
          note && el("p", { class: "note" }, note),
          el("ul", { class: "entries" }, rows, sumRow("No zone", unzoned), sumRow("Total", count())),
          el("div", { class: "empty" }, totals),
        ];
      });
    };
  },
};
