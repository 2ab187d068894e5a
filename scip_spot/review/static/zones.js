// Drawing a zone, and the zones on the open sheet.

import { byId, el } from "./dom.js";
import { sheetOf } from "./facts.js";
import { mainButton, nameInput, openForm } from "./forms.js";
import { model, onChange, send } from "./model.js";
import { cornersOf, outline, writeLabel } from "./paint.js";
import { look, view } from "./view.js";
import { camera, repaint, toPage } from "./viewer.js";

/** A click within this many screen pixels of a corner is on it. */
const SNAP = 8;
export const zoneColour = (zone) => (zone.excluded ? "#5d6878" : "#0b7a85");

/** The corners clicked so far, the sheet that they are on, and where the mouse is. */
let draft = { corners: [], sheet: null, mouse: null, naming: false };

const zonesHere = () => model.review.zones.filter((zone) => (zone.sheet ?? view.sheet) === view.sheet);
const isNear = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) * camera().scale < SNAP;

/** Neighbours that share their corners leave no gap between them. */
function snapped(point) {
  const { width, height } = sheetOf(view.sheet);
  const corner = zonesHere()
    .flatMap((zone) => zone.polygon)
    .find((other) => isNear(point, other));
  return corner ?? [Math.min(Math.max(point[0], 0), width), Math.min(Math.max(point[1], 0), height)];
}

function setCorners(corners) {
  draft = { ...draft, corners, sheet: view.sheet, naming: false };
  repaint();
}

function nameZone(polygon) {
  const { sheet } = view;
  const name = nameInput({ placeholder: "For example: East wing", list: "zone-names" });
  const [excluded, everywhere] = [el("input", { type: "checkbox" }), el("input", { type: "checkbox" })];
  const names = new Set(model.review.zones.map((zone) => zone.name));
  const fields = [
    el("label", { class: "field" }, "Name", name),
    el("datalist", { id: "zone-names" }, ...[...names].map((value) => el("option", { value }))),
    el("label", { class: "row" }, excluded, "Count nothing in it, as for a title block or a detail"),
    model.review.sheets.length > 1 && el("label", { class: "row" }, everywhere, "In the same place on every sheet"),
  ];
  const { dialog } = openForm("New zone", fields, [mainButton("", "Save")], async () => {
    const zone = { name: name.value, polygon, excluded: excluded.checked };
    await send("POST", "zones", { ...zone, sheet: everywhere.checked ? null : sheet });
    look({ panel: "zones" });
  });
  setCorners(polygon);
  draft.naming = true;
  dialog.addEventListener("close", () => setCorners([]));
}

/** @type {import("./stage.js").Tool} */
export const zoneTool = {
  id: "zone",
  label: "Zone",
  icon: "zone",
  key: "z",
  hint: () => [
    el(
      "span",
      {},
      el("strong", {}, "Click each corner of a zone, or drag a rectangle."),
      el("small", {}, "Click the first corner or press Enter to finish. Backspace takes one back."),
    ),
  ],
  // Once a corner is set, dragging moves the sheet.
  get box() {
    return draft.corners.length ? undefined : (box) => nameZone(cornersOf(box).map(snapped));
  },
  click(point) {
    const { corners } = draft;
    if (!corners.length || ![corners[0], corners.at(-1)].some((corner) => isNear(point, corner))) {
      setCorners([...corners, snapped(point)]);
    } else if (corners.length > 2) nameZone(corners);
  },
  paint(context, where) {
    const { corners, mouse, naming } = draft;
    if (!corners.length) return;
    Object.assign(context, { strokeStyle: "#1d5fd1", fillStyle: "#1d5fd118", lineWidth: 1.5 });
    const points = outline(context, mouse && !naming ? [...corners, snapped(mouse)] : corners, where);
    context.fill("evenodd");
    context.stroke();
    context.fillStyle = "#fff";
    for (const [x, y] of points.slice(0, corners.length)) {
      context.fillRect(x - 4, y - 4, 8, 8);
      context.strokeRect(x - 4, y - 4, 8, 8);
    }
  },
};

/** @param {import("./viewer.js").Camera} where */
export function paintZones(context, where) {
  for (const zone of zonesHere()) {
    const colour = zoneColour(zone);
    Object.assign(context, { strokeStyle: colour, fillStyle: colour + (zone.excluded ? "38" : "0d"), lineWidth: 1.5 });
    context.setLineDash(zone.excluded ? [6, 4] : []);
    const points = outline(context, zone.polygon, where);
    context.fill("evenodd");
    context.stroke();
    const corner = points.reduce((best, point) => (point[0] + point[1] < best[0] + best[1] ? point : best));
    writeLabel(context, zone.excluded ? `${zone.name}: not counted` : zone.name, corner, colour);
  }
}

export function mountZoneTool() {
  byId("viewer").addEventListener("pointermove", ({ clientX, clientY }) => {
    if (view.tool !== zoneTool.id) return;
    const { left, top } = byId("viewer").getBoundingClientRect();
    draft.mouse = toPage({ x: clientX - left, y: clientY - top });
    if (draft.corners.length) repaint();
  });
  function onkeydown(event) {
    const { corners, naming } = draft;
    if (!corners.length || naming || event.target.matches("input[type=text]")) return;
    if (event.key === "Enter") corners.length > 2 && nameZone(corners);
    else if (event.key === "Escape") setCorners([]);
    else if (event.key === "Backspace" || (event.key === "z" && (event.ctrlKey || event.metaKey))) {
      setCorners(corners.slice(0, -1));
    } else return;
    event.preventDefault();
  }
  addEventListener("keydown", onkeydown, true);
  onChange(() => draft.corners.length && (view.tool !== zoneTool.id || view.sheet !== draft.sheet) && setCorners([]));
}
