// The matches of the open sheet, painted on one canvas.

import { itemsOn, symbolOf } from "./facts.js";
import { passes } from "./tag-filter.js";
import { view } from "./view.js";

/** The smallest that a mark is drawn or aimed at, in screen pixels. */
const LEAST = 5;
/** Outlines are stroked this many to a path: one path of thousands is far slower to fill. */
const BATCH = 16;

function trace(context, { polygon, box: [x0, y0, x1, y1] }, { scale, left, top }, margin) {
  const [middleX, middleY] = [(x0 + x1) / 2, (y0 + y1) / 2];
  const side = Math.max(x1 - x0, y1 - y0, 1e-6) * scale;
  const stretch = (scale * Math.max(side + 2 * margin, LEAST)) / side;
  const [x, y] = [middleX * scale + left, middleY * scale + top];
  const corners = polygon.map(([px, py]) => [x + (px - middleX) * stretch, y + (py - middleY) * stretch]);
  context.moveTo(...corners[0]);
  for (const corner of corners.slice(1)) context.lineTo(...corner);
  context.closePath();
  return corners;
}

function paintAll(context, items, camera, { fill, stroke, width = 2, dashes = [], margin = 2, crossed = false }) {
  Object.assign(context, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
  context.setLineDash(dashes);
  for (let first = 0; first < items.length; first += BATCH) {
    context.beginPath();
    for (const item of items.slice(first, first + BATCH)) {
      const corners = trace(context, item, camera, margin);
      for (const from of crossed ? [0, 1] : []) {
        context.moveTo(...corners[from]);
        context.lineTo(...corners[from + 2]);
      }
    }
    if (fill) context.fill();
    if (stroke) context.stroke();
  }
}

/** @param {import("./viewer.js").Camera} camera */
export function paintMarks(context, camera) {
  if (view.panel === "changes") return;
  const { scale, left, top, width, height } = camera;
  const inSight = itemsOn(view.sheet).filter(
    ({ box }) =>
      box[2] * scale + left > 0 &&
      box[0] * scale + left < width &&
      box[3] * scale + top > 0 &&
      box[1] * scale + top < height,
  );
  if (view.faded) {
    const counted = inSight.filter((item) => item.status === "match" && passes(item));
    paintAll(context, counted, camera, { fill: "#ffffffe0" });
  }
  const shown = inSight.filter((item) => !view.hidden.has(item.symbol));
  for (const [symbol, items] of Map.groupBy(shown, (item) => item.symbol)) {
    const { colour } = symbolOf(symbol);
    const looks = (item) => (passes(item) || item.status === "rejected" ? item.status : "excluded");
    const { match = [], doubtful = [], rejected = [], excluded = [] } = Object.groupBy(items, looks);
    if (!view.faded) {
      paintAll(context, rejected, camera, { stroke: "#7b8494", width: 1, crossed: true });
      paintAll(context, excluded, camera, { stroke: "#7b8494", width: 1, dashes: [2, 2] });
      paintAll(context, match, camera, { fill: `${colour}30`, stroke: colour, width: 1.5 });
    }
    paintAll(context, doubtful, camera, { stroke: colour, width: 1.5, dashes: [4, 3] });
  }
  const selected = inSight.filter((item) => view.selected.has(item.id));
  paintAll(context, selected, camera, { stroke: "#ffd60acc", width: 8, margin: 8 });
  paintAll(context, selected, camera, { stroke: "#1c2430", width: 2, margin: 8 });
}

/** The smallest shown item at a page point, if any. */
export function itemAt([x, y], scale) {
  const reach = LEAST / 2 / scale;
  const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
  return itemsOn(view.sheet)
    .filter(({ box }) => x > box[0] - reach && x < box[2] + reach && y > box[1] - reach && y < box[3] + reach)
    .filter((item) => !view.hidden.has(item.symbol))
    .sort((a, b) => area(a) - area(b))[0];
}
