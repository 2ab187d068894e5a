// Building elements. Text only ever enters the page as text nodes or attribute values.

export const byId = (id) => document.getElementById(id);

/** An element. Attributes named `on…` are listeners; those that are null or false are left out. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const button = (attributes, ...children) => el("button", { type: "button", ...attributes }, ...children);

/** A key, shown beside the control that it works. */
export const keycap = (key) => el("kbd", { "aria-hidden": "true" }, key);

export function swatch(colour) {
  const node = el("span", { class: "swatch" });
  node.style.background = colour;
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const drawn = new WeakMap();

/** Fill `node` from `build()` only if `facts` changed, and give the focus back to the control with its `data-key`. */
export function redraw(node, facts, build) {
  const signature = JSON.stringify(facts);
  if (drawn.get(node) === signature) return;
  drawn.set(node, signature);
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...[build()].flat().filter(Boolean));
  if (key) [...node.querySelectorAll("[data-key]")].find((control) => control.dataset.key === key)?.focus();
}

export const number = (count) => count.toLocaleString("en");

export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** Give a canvas one pixel for each of the screen's, and return its cleared context, in CSS pixels. */
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
