// The controls round the drawing, and the mouse on it, which goes to the tool in hand.

import { remove } from "./decisions.js";
import { button, byId, el, keycap, plural, redraw } from "./dom.js";
import { baseName, setAside, sheetName, sheetOf, symbolOf } from "./facts.js";
import { icon } from "./icons.js";
import { onKey } from "./keys.js";
import { openMenu } from "./menu.js";
import { model, onChange } from "./model.js";
import { search } from "./search.js";
import { sentence } from "./server.js";
import { look, view } from "./view.js";
import { addLayer, camera, fit, onViewer, pan, repaint, toPage, zoom } from "./viewer.js";

/**
 * @typedef {object} Tool
 * @property {string} id
 * @property {string} label
 * @property {string} icon
 * @property {string} key
 * @property {() => boolean} [usable]
 * @property {() => (Node | string)[]} [hint] What to do with it, shown over the drawing.
 * @property {(point: import("./model.js").Point, event: MouseEvent) => void} [click]
 * @property {(box: import("./model.js").Box) => void} [box] Dragging draws a box, instead of moving the sheet.
 * @property {(context: CanvasRenderingContext2D, camera: import("./viewer.js").Camera) => void} [paint]
 */

/** A drag of fewer screen pixels than this, either way, draws no box. */
const LEAST_BOX = 4;
const PAN_PIXELS = 80;

function mountMouse(inHand) {
  let drag = null;
  let spaceHeld = false;
  const onSheet = (position) => {
    const [x, y] = toPage(position);
    const { width, height } = sheetOf(view.sheet);
    return [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
  };
  const boxOf = ({ from, to }) =>
    [Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(from[axis], to[axis])));

  onViewer("canvas-press", ({ position }) => {
    drag =
      inHand().box && !spaceHeld && !sheetOf(view.sheet).problem
        ? { tool: inHand(), from: onSheet(position), to: onSheet(position) }
        : null;
  });
  onViewer("canvas-drag", (event) => {
    if (!drag) return;
    event.preventDefaultAction = true;
    drag.to = onSheet(event.position);
    repaint();
  });
  onViewer("canvas-release", () => {
    if (!drag) return;
    const [box, { tool }] = [boxOf(drag), drag];
    drag = null;
    repaint();
    if (tool === inHand() && Math.min(box[2] - box[0], box[3] - box[1]) * camera().scale > LEAST_BOX) tool.box(box);
  });
  onViewer("canvas-click", ({ quick, position, originalEvent }) => {
    if (quick && !sheetOf(view.sheet).problem) inHand().click?.(toPage(position), originalEvent);
  });
  addLayer((context, where) => {
    inHand().paint?.(context, where);
    if (drag?.tool !== inHand()) return;
    const [x0, y0, x1, y1] = boxOf(drag).map((value) => value * where.scale);
    Object.assign(context, { strokeStyle: "#1d5fd1", fillStyle: "#1d5fd118", lineWidth: 1.5 });
    context.rect(x0 + where.left, y0 + where.top, x1 - x0, y1 - y0);
    context.fill();
    context.stroke();
  });

  // Whatever the tool, the sheet moves with the right or middle button, the space bar, or the arrow keys.
  const node = byId("viewer");
  const grab = (event) => event.buttons & 6 && pan(-event.movementX, -event.movementY, true);
  node.addEventListener("pointermove", grab, true);
  node.addEventListener("contextmenu", (event) => event.preventDefault());
  for (const name of ["keydown", "keyup"]) {
    addEventListener(name, (event) => event.key === " " && (spaceHeld = name === "keydown"), true);
  }
  addEventListener("blur", () => (spaceHeld = false));
  node.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    pan(...way.map((sign) => sign * PAN_PIXELS));
  });
}

const iconButton = (name, label, key, onclick) =>
  button({ class: "quiet", "aria-label": label, title: `${label} (${key})`, onclick }, icon(name));

function mountSheetPicker() {
  const position = () => model.review.sheets.findIndex((sheet) => sheet.id === view.sheet);
  const go = (to) => model.review.sheets[to] && look({ sheet: model.review.sheets[to].id });
  const [back, forward] = [-1, 1].map((step) => () => go(position() + step));
  const picker = el("select", { "aria-label": "Sheet", onchange: () => go(picker.selectedIndex) });
  const previous = iconButton("left", "Previous sheet", "Page Up", back);
  const next = iconButton("right", "Next sheet", "Page Down", forward);
  const more = button({ class: "quiet", "aria-label": "More for this drawing", "aria-haspopup": "menu" }, icon("more"));
  more.onclick = () => {
    const { id, file } = sheetOf(view.sheet);
    const run = () => remove(`sheets/${id}/drawing`, baseName(file));
    const label = `Remove ${file} from the project`;
    openMenu(more, [{ label, detail: "Its work returns if it is given again", run }]);
  };
  byId("sheets").append(previous, picker, next, more);
  onKey("pageup", back);
  onKey("pagedown", forward);
  onChange(() => {
    const { sheets } = model.review;
    const remark = (sheet) => (sheet.problem ? " (left out)" : sheet.unsearched.length ? " (not searched)" : "");
    const titled = ({ id, title }) => (title ? `${sheetName(id)} ${title}` : sheetName(id));
    const labels = sheets.map((sheet, i) => `${i + 1} of ${sheets.length} · ${titled(sheet)}${remark(sheet)}`);
    redraw(picker, labels, () => labels.map((label) => el("option", {}, label)));
    if (picker.selectedIndex !== position()) picker.selectedIndex = position();
    more.hidden = sheets.every((sheet) => sheet.file === sheets[0].file);
    previous.disabled = position() <= 0;
    next.disabled = position() === sheets.length - 1;
  });
}

function sheetWarning() {
  const sheet = sheetOf(view.sheet);
  if (sheet?.problem) return sentence(sheet.problem);
  if (!sheet || model.search.running) return null;
  const { length } = sheet.unsearched;
  const lost = setAside().findLast(({ file, page }) => file === sheet.file && page === sheet.page);
  if (lost && length === model.review.symbols.length) return `${lost.text} It has not been searched since.`;
  if (length) {
    const what = length === 1 ? symbolOf(sheet.unsearched[0]).name : plural(length, "symbol");
    return `This sheet has not been searched for ${what}.`;
  }
  return sheet.outdated ? "The examples have changed since this sheet was searched." : null;
}

/** @param {Tool[]} tools The first is the one that Escape goes back to. */
export function mountStage(tools) {
  const inHand = () => tools.find((tool) => tool.id === view.tool);
  const usable = (tool) => tool.usable?.() ?? true;
  const toggle = (name, label, key, run) => {
    onKey(key, run);
    return button(
      { class: "quiet", title: `${label} (${key.toUpperCase()})`, onclick: run },
      icon(name),
      label,
      keycap(key.toUpperCase()),
    );
  };
  const buttons = tools.map((tool) =>
    toggle(tool.icon, tool.label, tool.key, () => usable(tool) && look({ tool: tool.id })),
  );
  const fade = toggle("fade", "Fade counted", "f", () => look({ faded: !view.faded }));
  fade.title = "Fade out what is counted, so that what was missed stands out";
  byId("tools").append(...buttons, el("span", { class: "grow" }), fade);
  onKey("escape", () => look({ tool: tools[0].id }));

  const [zoomIn, zoomOut] = [() => zoom(1.6), () => zoom(1 / 1.6)];
  byId("zoom").append(
    iconButton("add", "Zoom in", "+", zoomIn),
    iconButton("minus", "Zoom out", "-", zoomOut),
    iconButton("fit", "Show the whole sheet", "0", () => fit()),
  );
  for (const [key, run] of Object.entries({ "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: () => fit() })) {
    onKey(key, run, { repeats: true });
  }

  onChange(() => {
    if (!usable(inHand())) view.tool = tools[0].id;
    tools.forEach((tool, i) => {
      buttons[i].setAttribute("aria-pressed", tool === inHand());
      buttons[i].disabled = !usable(tool);
    });
    fade.setAttribute("aria-pressed", view.faded);
    byId("viewer").classList.toggle("drawing", inHand() !== tools[0]);
    const names = model.review.symbols.map(({ id, name }) => [id, name]);
    redraw(byId("hint"), [view.tool, view.symbol, view.faded, names], () => inHand().hint?.());
    const warning = sheetWarning();
    const { id, file, unsearched, outdated, problem } = sheetOf(view.sheet) ?? {};
    const due = !model.search.running && !problem && Boolean(unsearched?.length || outdated);
    const droppable = problem && model.review.sheets.some((sheet) => sheet.file !== file);
    redraw(byId("sheet-warning"), [warning, due, droppable, id], () => [
      warning && el("span", { class: "grow" }, warning),
      warning && due && button({ onclick: () => search([view.sheet]) }, "Search it now"),
      droppable && button({ onclick: () => remove(`sheets/${id}/drawing`, baseName(file)) }, "Remove from project"),
    ]);
  });
  mountSheetPicker();
  mountMouse(inHand);
}
