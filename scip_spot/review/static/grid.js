// The grid of thumbnails. Only the rows in sight exist in the page.

import { el } from "./dom.js";
import { sheetName, symbolOf } from "./facts.js";
import { icon } from "./icons.js";
import { onKey } from "./keys.js";
import { model } from "./model.js";
import { loadThumbnail } from "./thumbnails.js";
import { listed, look, positionOf, select, view } from "./view.js";

/** In CSS pixels. */
const [LEAST_WIDTH, CAPTION, GAP] = [76, 18, 8];
const BADGES = { accepted: "accept", rejected: "reject", added: "add" };
const WORDS = { accepted: "Accepted", rejected: "Rejected", added: "Added" };

export function verdict(item) {
  if (item.status === "excluded") return "Excluded";
  const doubt = item.variant ? `Variant ${item.variant}` : "Doubtful";
  return WORDS[item.decision] ?? (item.status === "match" ? "Counted" : doubt);
}

let serial = 0;

function newCell(item, onPick) {
  const image = el("img", { alt: "", draggable: "false" });
  loadThumbnail(image, item);
  return el(
    "div",
    {
      role: "option",
      id: `cell-${serial++}`,
      "data-item": item.id,
      onclick(event) {
        select(item.id, { range: event.shiftKey, toggle: event.ctrlKey || event.metaKey });
        onPick();
      },
    },
    image,
    el("span", { class: "badge" }),
    el("span", { class: "caption" }),
    el("span", { class: "tag" }),
  );
}

function describe(cell, item) {
  const { name, colour } = symbolOf(item.symbol);
  const score = item.score === null ? "" : Math.floor(item.score * 100);
  const facts = [name, ...item.texts, verdict(item), score && `score ${score}`, item.zone, sheetName(item.sheet)];
  const [label, kind] = [facts.filter(Boolean).join(", "), `cell ${item.status} ${item.decision ?? "undecided"}`];
  if (cell.title === label && cell.className === kind) return;
  cell.title = label;
  cell.setAttribute("aria-label", label);
  cell.className = kind;
  cell.style.setProperty("--colour", colour);
  cell.children[1].replaceChildren(item.decision ? icon(BADGES[item.decision]) : "");
  cell.children[2].replaceChildren(el("span", { class: "grow" }, name), String(score));
  cell.children[3].textContent = item.texts.join(" · ");
}

/** @param {() => void} onPick Called when the user clicks a thumbnail, even the selected one. */
export function createGrid(onPick) {
  const sheet = el("div", { class: "cells" });
  const grid = el(
    "div",
    { id: "grid", role: "listbox", tabindex: 0, "aria-label": "Matches", "aria-multiselectable": "true" },
    sheet,
  );
  let cells = new Map();
  let [columns, pitch] = [1, 1];
  let last = {};

  function draw() {
    if (!model.review || !grid.clientWidth) return;
    const items = listed();
    columns = Math.max(1, Math.floor((grid.clientWidth - GAP) / (LEAST_WIDTH + GAP)));
    const width = Math.floor((grid.clientWidth - GAP) / columns) - GAP;
    pitch = width + CAPTION + GAP;
    sheet.style.height = `${Math.ceil(items.length / columns) * pitch + GAP}px`;
    sheet.style.setProperty("--width", `${width}px`);

    const now = {
      list: JSON.stringify([view.list, view.doubt, view.symbol, view.thisSheetOnly && view.sheet]),
      cursor: view.cursor,
    };
    now.position = positionOf(view.cursor);
    if (now.list !== last.list) grid.scrollTop = 0;
    if (view.cursor !== null && Object.keys(now).some((key) => now[key] !== last[key])) {
      const top = Math.floor(now.position / columns) * pitch;
      grid.scrollTop = Math.min(Math.max(grid.scrollTop, top + pitch + GAP - grid.clientHeight), top);
    }
    last = now;

    const first = Math.floor(grid.scrollTop / pitch) * columns;
    const end = Math.min(items.length, (Math.ceil((grid.scrollTop + grid.clientHeight) / pitch) + 1) * columns);
    const old = cells;
    cells = new Map();
    for (let position = first; position < end; position++) {
      const item = items[position];
      const key = `${item.id} ${item.polygon}`;
      const cell = old.get(key) ?? sheet.appendChild(newCell(item, onPick));
      cells.set(key, cell);
      describe(cell, item);
      cell.setAttribute("aria-selected", view.selected.has(item.id));
      cell.setAttribute("aria-posinset", position + 1);
      cell.setAttribute("aria-setsize", items.length);
      cell.style.left = `${GAP + (position % columns) * (width + GAP)}px`;
      cell.style.top = `${GAP + Math.floor(position / columns) * pitch}px`;
    }
    for (const [key, cell] of old) if (!cells.has(key)) cell.remove();
    const cursor = [...cells.values()].find((cell) => cell.dataset.item === view.cursor);
    grid.setAttribute("aria-activedescendant", cursor?.id ?? "");
  }

  function move(step, event) {
    const items = listed();
    if (view.panel !== "check" || !items.length) return;
    // With nothing selected, an arrow starts at the first row in sight.
    const fresh = view.cursor === null && Number.isFinite(step);
    const to = fresh ? Math.round(grid.scrollTop / pitch) * columns : (positionOf(view.cursor) ?? 0) + step;
    select(items[Math.min(Math.max(to, 0), items.length - 1)].id, { range: event.shiftKey });
    grid.focus();
  }

  const steps = () => ({
    arrowleft: -1,
    arrowright: 1,
    arrowup: -columns,
    arrowdown: columns,
    home: -Infinity,
    end: Infinity,
  });
  for (const key of Object.keys(steps())) onKey(key, (event) => move(steps()[key], event), { repeats: true });
  onKey("ctrl+a", () => {
    const ids = listed().map((item) => item.id);
    if (ids.length) look({ selected: new Set(ids), cursor: view.cursor ?? ids[0], anchor: ids[0] });
  });
  grid.addEventListener("scroll", draw);
  new ResizeObserver(draw).observe(grid);
  return { grid, draw };
}
