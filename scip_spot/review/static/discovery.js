// The last look for repeated symbols, what is still open of its findings, and their places on the sheet.

import { folded, itemsOn, remember, sheetOf } from "./facts.js";
import { warn } from "./messages.js";
import { change, changed, model, onChange, send } from "./model.js";
import { cornersOf, outline } from "./paint.js";
import { search } from "./search.js";
import { ask } from "./server.js";
import { look, view } from "./view.js";
import { showPlace } from "./viewer.js";

/**
 * @typedef {{sheet: number, box: import("./model.js").Box}} Place
 * @typedef {object} Finding A group of like shapes, a legend's row or a tag.
 * @property {string} key
 * @property {string} name
 * @property {Place[]} places
 */

const COLOURS = ["#d6336c", "#1d5fd1", "#1a7f4b", "#d9480f", "#7048e8", "#0b7285", "#a07400", "#862e9c", "#5c940d"];

export const discovery = {
  /** The server's last findings, or null. */
  found: null,
  /** The key of the finding whose places are highlighted, and which of them was last shown. */
  chosen: null,
  step: 0,
  /** The keys of the groups that are ticked, and the names typed for groups, by key. */
  ticked: new Set(),
  names: new Map(),
};
let loaded = 0;

export const nameOf = (group) => discovery.names.get(group.key) ?? group.name;
export const colourOf = (group) => COLOURS[group.number % COLOURS.length];

/** Whether the findings are of the project as it is now. */
export const isCurrent = () => discovery.found?.revision === model.review.revision && !model.unsaved;

export async function discover() {
  try {
    await send("POST", "discovery");
    model.discovering = { number: model.discovering.number, running: true, doing: "Starting", done: 0, total: 0 };
    changed();
  } catch (error) {
    warn(`The look did not start. ${error.message}`);
  }
}

export const cancel = () => send("DELETE", "discovery").catch((error) => warn(error.message));

async function addAndSearch(path, body) {
  if (!(await change("POST", path, { run: discovery.found.run, ...body }))) return;
  look({ tool: "select" });
  await search(null);
}

/** Make symbols of the groups, and search for them. */
export function countGroups(groups) {
  const named = groups.map((group) => ({ group: group.number, name: nameOf(group).trim() || group.name }));
  return addAndSearch("discovery/symbols", { groups: named });
}

export const countRow = ({ places }) => addAndSearch("discovery/rows", { row: places[0].row });

const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];
const holds = (box, [x, y]) => x > box[0] && x < box[2] && y > box[1] && y < box[3];

function encloses(polygon, [x, y]) {
  const crosses = ([x0, y0], [x1, y1]) => y0 > y !== y1 > y && x < x0 + ((x1 - x0) * (y - y0)) / (y1 - y0);
  return polygon.filter((corner, i) => crosses(corner, polygon.at(i - 1))).length % 2 === 1;
}

/** The symbol that has a legend row's name, or its picture as an example. */
export function symbolOfRow({ name, sheet, box }, symbols) {
  const isRow = (example) => example.sheet === sheet && example.box && holds(box, middle(example.box));
  return symbols.find((symbol) => folded(symbol.name) === folded(name) || symbol.examples.some(isRow));
}

const stillOpen = remember((found, items, zones, symbols) => {
  const isShown = ({ sheet }) => sheetOf(sheet)?.problem === null;
  const isExcluded = ({ sheet, box }) =>
    zones.some((zone) => zone.excluded && (zone.sheet ?? sheet) === sheet && encloses(zone.polygon, middle(box)));
  const isCounted = ({ sheet, box }) =>
    itemsOn(sheet).some(
      (item) => item.status === "match" && holds(item.box, middle(box)) && holds(box, middle(item.box)),
    );
  const isWanted = (place) => isShown(place) && !isExcluded(place);
  const counted = new Set(items.filter((item) => item.status === "match").map((item) => item.symbol));
  const isUnmatched = (row) => isShown(row) && !counted.has(symbolOfRow(row, symbols)?.id);
  const gathered = (kind, places) =>
    [...Map.groupBy(places, ({ name }) => name)].map(([name, places]) => ({ key: `${kind} ${name}`, name, places }));
  const { groups = [], rows = [], tags = [] } = found ?? {};
  return {
    groups: groups
      .map((group) => ({ ...group, places: group.places.filter((place) => isWanted(place) && !isCounted(place)) }))
      .filter(({ places }) => places.length),
    rows: gathered("row", rows.filter(isUnmatched)),
    tags: gathered("tag", tags.filter(isWanted)),
  };
});

/** The findings, less what has been counted, excluded or removed since. @returns {Record<string, Finding[]>} */
export const openFindings = () =>
  stillOpen(discovery.found, model.review.items, model.review.zones, model.review.symbols);

/** Go to a finding's first place, on this sheet if it has one here, and each time after that to its next. */
export function visit({ key, places }) {
  const here = places.findIndex(({ sheet }) => sheet === view.sheet);
  const step = discovery.chosen === key ? (discovery.step + 1) % places.length : Math.max(here, 0);
  Object.assign(discovery, { chosen: key, step });
  look({ sheet: places[step].sheet, tool: "select" });
  showPlace(places[step].box);
}

/** @param {import("./viewer.js").Camera} camera */
export function paintFindings(context, camera) {
  if (view.panel !== "discover" && view.panel !== "missed") return;
  const { groups, rows, tags } = openFindings();
  for (const finding of view.panel === "missed" ? [...groups, ...rows, ...tags] : groups) {
    const colour = finding.number === undefined ? "#865200" : colourOf(finding);
    const isTicked = view.panel === "discover" && discovery.ticked.has(finding.key);
    for (const { box, polygon } of finding.places.filter(({ sheet }) => sheet === view.sheet)) {
      outline(context, polygon ?? cornersOf(box), camera);
      if (finding.key === discovery.chosen) {
        Object.assign(context, { strokeStyle: "#ffd60acc", lineWidth: 8, lineJoin: "round" }).setLineDash([]);
        context.stroke();
      }
      Object.assign(context, { strokeStyle: colour, fillStyle: `${colour}30`, lineWidth: 1.5 });
      context.setLineDash(isTicked ? [] : [3, 3]);
      if (isTicked) context.fill();
      context.stroke();
    }
  }
}

onChange(async () => {
  const { number, running } = model.discovering;
  if (running || number === loaded) return;
  loaded = number;
  try {
    const found = await ask("GET", "discovery");
    if (found?.run === discovery.found?.run) return;
    for (const group of found?.groups ?? []) group.key = `group ${group.number}`;
    const ticked = new Set(found?.groups.filter((group) => group.in_legend).map(({ key }) => key));
    Object.assign(discovery, { found, chosen: null, ticked, names: new Map() });
    changed();
  } catch (error) {
    warn(`What was found cannot be shown. ${error.message}`);
  }
});
