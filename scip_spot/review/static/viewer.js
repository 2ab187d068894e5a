// The deep-zoom picture of the sheet, and the layers painted over it. Nothing else knows OpenSeadragon.

import { byId, freshContext } from "./dom.js";
import { sheetOf } from "./facts.js";
import { warn } from "./messages.js";
import { model, onChange, reload } from "./model.js";
import { LostServer, request } from "./server.js";
import { view } from "./view.js";

const TILE = 512;
/** The finest tiles have 2 to this power pixels a page unit. */
const FINEST = 6;
/** A match is shown at about this many pixels across when the viewer goes to it. */
const PLACE_PIXELS = 70;

/**
 * @typedef {object} Camera A page point (x, y) is at (x * scale + left, y * scale + top) on the screen.
 * @property {number} scale
 * @property {number} left
 * @property {number} top
 * @property {number} width
 * @property {number} height
 */

const layers = [];
let viewer, shown, pendingPlace, frame;

/** @param {(context: CanvasRenderingContext2D, camera: Camera) => void} paint In screen pixels. */
export const addLayer = (paint) => layers.push(paint);

export const onViewer = (event, handler) => viewer.addHandler(event, handler);

/** @returns {Camera} */
export function camera() {
  const { x, y, width } = viewer.viewport.getBounds(true);
  const size = viewer.viewport.getContainerSize();
  const scale = size.x / width;
  return { scale, left: -x * scale, top: -y * scale, width: size.x, height: size.y };
}

/** The page point under a point of the viewer. */
export function toPage({ x, y }) {
  const { scale, left, top } = camera();
  return [(x - left) / scale, (y - top) / scale];
}

function paint() {
  cancelAnimationFrame(frame);
  frame = null;
  const context = freshContext(byId("marks"));
  if (!viewer.world.getItemCount()) return;
  for (const layer of layers) {
    context.save();
    layer(context, camera());
    context.restore();
  }
}

/** White behind the tiles, for those still to come and the seams between them. */
function paintPaper() {
  const sheet = model.review && sheetOf(view.sheet);
  if (!sheet || sheet.problem) return;
  const { context } = viewer.drawer;
  const { scale, left, top, width } = camera();
  const density = context.canvas.width / width;
  context.save();
  Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: "#fff" });
  context.setTransform(density, 0, 0, density, 0, 0);
  context.fillRect(left, top, sheet.width * scale, sheet.height * scale);
  context.restore();
}

export function repaint() {
  frame ??= requestAnimationFrame(paint);
}

function tiles(sheet) {
  const maxLevel = Math.ceil(Math.log2(Math.max(sheet.width, sheet.height))) + FINEST;
  let warned = false;
  return {
    width: sheet.width * 2 ** FINEST,
    height: sheet.height * 2 ** FINEST,
    tileSize: TILE,
    // With no overlap at all, each tile is stretched a pixel under the next, which can hide a thin line.
    tileOverlap: 1e-6,
    minLevel: Math.min(Math.log2(TILE), maxLevel),
    maxLevel,
    getTileUrl: (level, x, y) => `sheets/${sheet.id}/tile?scale=${2 ** (level - maxLevel + FINEST)}&x=${x}&y=${y}`,
    hasTransparency: () => false,
    async downloadTileStart(job) {
      try {
        const picture = await createImageBitmap(await (await request("GET", job.src)).blob());
        const context = Object.assign(document.createElement("canvas"), {
          width: picture.width,
          height: picture.height,
        }).getContext("2d");
        context.drawImage(picture, 0, 0);
        picture.close();
        job.finish(context, null, "context2d");
      } catch (error) {
        // Asking for a tile is when the server notices a changed drawing, and that has its own message.
        await reload().catch(() => {});
        const unexplained = sheetOf(sheet.id)?.problem === null && !(error instanceof LostServer);
        if (unexplained && !warned) warn(`This sheet cannot be shown. ${error.message}`);
        warned = true;
        job.fail(error.message, null);
      }
    },
    downloadTileAbort() {},
  };
}

function fitBox([x0, y0, x1, y1], share, immediately) {
  const margin = share * Math.max(x1 - x0, y1 - y0);
  const bounds = new OpenSeadragon.Rect(x0 - margin, y0 - margin, x1 - x0 + 2 * margin, y1 - y0 + 2 * margin);
  viewer.viewport.fitBounds(bounds, immediately);
}

export function fit(immediately = false) {
  const { width, height } = sheetOf(view.sheet);
  fitBox([0, 0, width, height], 0.02, immediately);
}

/** Fill the viewer with a large box of the open sheet. */
export function showArea(box) {
  pendingPlace = viewer.world.getItemCount() ? null : () => showArea(box);
  if (!pendingPlace) fitBox(box, 0.15, true);
}

export const zoom = (factor) => viewer.viewport.zoomBy(factor).applyConstraints();

export function pan(x, y, immediately = false) {
  const { scale } = camera();
  viewer.viewport.panBy(new OpenSeadragon.Point(x / scale, y / scale), immediately).applyConstraints();
}

/** Bring a box of the open sheet into sight. The zoom stays if the box is legible at it. */
export function showPlace(box) {
  pendingPlace = viewer.world.getItemCount() ? null : () => showPlace(box);
  if (pendingPlace) return;
  const [x0, y0, x1, y1] = box;
  const { scale, left, top, width, height } = camera();
  const side = Math.max(x1 - x0, y1 - y0, 1);
  const legible = side * scale > PLACE_PIXELS / 2.5 && side * scale < height / 2;
  const inside = (from, to, offset, room) => from * scale + offset > 60 && to * scale + offset < room - 60;
  if (legible && inside(x0, x1, left, width) && inside(y0, y1, top, height)) return;
  const [w, h] = [width, height].map((pixels) => pixels / (legible ? scale : PLACE_PIXELS / side));
  viewer.viewport.fitBounds(new OpenSeadragon.Rect((x0 + x1 - w) / 2, (y0 + y1 - h) / 2, w, h), true);
}

function openSheet() {
  const sheet = sheetOf(view.sheet);
  // Tiles that failed while the server was away are not asked for again, so a return opens the sheet afresh.
  if (model.lost && shown) shown.stale = true;
  const same = shown?.id === sheet?.id && shown?.problem === sheet?.problem;
  if (same && !(shown?.stale && !model.lost)) return;
  byId("viewer").setAttribute("aria-busy", Boolean(sheet && !sheet.problem));
  const bounds = same && viewer.viewport.getBounds();
  [shown, pendingPlace] = [sheet && { id: sheet.id, problem: sheet.problem, bounds }, null];
  viewer.close();
  if (sheet && !sheet.problem) viewer.open({ tileSource: tiles(sheet), width: sheet.width });
}

export function mountViewer() {
  // OpenSeadragon adds an inline style, which the server's policy forbids, unless it finds this mark.
  const mark = document.createElementNS(null, "style");
  mark.setAttribute("data-openseadragon-mobile-css", "");
  document.head.append(mark);
  viewer = OpenSeadragon({
    element: byId("viewer"),
    drawer: "canvas",
    showNavigationControl: false,
    keyboardNavEnabled: false,
    preserveViewport: true,
    preserveImageSizeOnResize: true,
    immediateRender: true,
    imageLoaderLimit: 2,
    timeout: 300_000,
    clickTimeThreshold: 1500,
    animationTime: 0.3,
    zoomPerScroll: 1.35,
    minZoomImageRatio: 0.7,
    maxZoomPixelRatio: 1,
    gestureSettingsMouse: { clickToZoom: false },
    gestureSettingsPen: { clickToZoom: false },
  });
  viewer.canvas.setAttribute("role", "application");
  viewer.canvas.setAttribute("aria-label", "Drawing. The arrow keys move it; plus and minus zoom.");
  viewer.addHandler("open", () => {
    const busy = ({ fullyLoaded }) => byId("viewer").setAttribute("aria-busy", !fullyLoaded);
    viewer.world.getItemAt(0).addHandler("fully-loaded-change", busy);
    if (shown.bounds) viewer.viewport.fitBounds(shown.bounds, true);
    else fit(true);
    pendingPlace?.();
    repaint();
  });
  viewer.addHandler("update-viewport", () => {
    paintPaper();
    paint();
  });
  onChange(() => {
    openSheet();
    repaint();
  });
}
