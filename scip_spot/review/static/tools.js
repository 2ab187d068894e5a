// The drawing tools. Each is a `Tool` (stage.js), and main.js lists them.

import { changeAt, choose } from "./changes.js";
import { addMatch } from "./decisions.js";
import { byId, el } from "./dom.js";
import { itemsOn, sheetOf, symbolOf } from "./facts.js";
import { itemAt } from "./marks.js";
import { tell } from "./messages.js";
import { model } from "./model.js";
import { nameSymbol } from "./symbol-dialog.js";
import { look, positionOf, reveal, select, selection, view } from "./view.js";
import { camera } from "./viewer.js";

export const MOVING = "Scroll to zoom. Drag with the right button to move the sheet.";
const strong = (text) => el("strong", {}, text);

export const selectTool = {
  id: "select",
  label: "Select",
  icon: "pointer",
  key: "v",
  hint: () =>
    view.faded && [el("span", {}, "Counted symbols are faded out. Any that still stand out were not counted.")],
  click(point, event) {
    if (view.panel === "changes") return changeAt(point) && choose(changeAt(point));
    const item = itemAt(point, camera().scale);
    if (!item) return look(selection([]));
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    if (adding && positionOf(item.id) !== undefined) select(item.id, { toggle: true });
    else reveal([item]);
    byId("grid").focus();
  },
};

export const symbolTool = {
  id: "symbol",
  label: "Box a symbol",
  icon: "box",
  key: "b",
  hint: () => [el("span", {}, strong("Drag a box round one symbol that you want to count."), el("small", {}, MOVING))],
  box: (box) => nameSymbol(view.sheet, box),
};

let chosen = null;
const symbolToAdd = () => (symbolOf(view.symbol) ?? symbolOf(chosen) ?? model.review.symbols.at(-1)).id;

/** A box of the size that a symbol usually has, on this sheet if it is there, round a point. */
function usualBox(symbol, [x, y]) {
  const counted = (items) => items.filter((item) => item.symbol === symbol && item.status === "match");
  const here = counted(itemsOn(view.sheet));
  const sizes = (here.length ? here : counted(model.review.items))
    .map(({ box }) => [box[2] - box[0], box[3] - box[1]])
    .sort((a, b) => a[0] * a[1] - b[0] * b[1]);
  if (!sizes.length) return null;
  const [w, h] = sizes[sizes.length >> 1];
  const { width, height } = sheetOf(view.sheet);
  if (x < 0 || y < 0 || x > width || y > height) return null;
  return [Math.max(x - w / 2, 0), Math.max(y - h / 2, 0), Math.min(x + w / 2, width), Math.min(y + h / 2, height)];
}

export const missedTool = {
  id: "missed",
  label: "Add missed",
  icon: "add",
  key: "m",
  usable: () => model.review.symbols.length > 0,
  hint() {
    const { symbols } = model.review;
    const onchange = ({ target }) => {
      chosen = symbols[target.selectedIndex].id;
      look({ symbol: view.symbol === null ? null : chosen });
    };
    const options = symbols.map(({ id, name }) => el("option", { selected: id === symbolToAdd() }, name));
    return [
      strong("Click a missed"),
      el("select", { "aria-label": "Symbol to add", "data-key": "symbol", onchange }, options),
      el("span", {}, "or drag a box round it. Esc to stop."),
    ];
  },
  box: (box) => addMatch(symbolToAdd(), box),
  click(point) {
    const there = itemAt(point, camera().scale);
    if (there?.status === "match" && there.symbol === symbolToAdd()) {
      reveal([there]);
      return tell("That one is counted already. To add another beside it, drag a box.");
    }
    const box = usualBox(symbolToAdd(), point);
    if (!box) tell("Drag a box round the symbol.");
    else addMatch(symbolToAdd(), box);
  },
};
