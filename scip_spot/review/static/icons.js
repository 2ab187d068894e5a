// Line icons on a 16 x 16 grid.

const SVG = "http://www.w3.org/2000/svg";
const EYE = "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8Z M6 8a2 2 0 1 0 4 0 2 2 0 1 0-4 0";
const PATHS = {
  accept: "M3 8.5 6.5 12 13 4.5",
  add: "M8 3v10M3 8h10",
  box: "M2.5 5.5v-3h3m5 0h3v3m0 5v3h-3m-5 0h-3v-3",
  down: "m4 6 4 4 4-4",
  eye: EYE,
  fade: "M2.5 8a5.5 5.5 0 1 0 11 0 5.5 5.5 0 1 0-11 0M8 2.5v11M8 5.5h4.5M8 8h5.5M8 10.5h4.5",
  fit: "M2 3.5h12v9H2ZM5 6.5h6v3H5Z",
  hidden: `${EYE}M2.5 13.5l11-11`,
  left: "m10 4-4 4 4 4",
  legend: "M2.5 3h2v2h-2ZM2.5 7h2v2h-2ZM2.5 11h2v2h-2ZM7.5 4h6M7.5 8h6M7.5 12h6",
  minus: "M3 8h10",
  more: "M3 8h.5m4.25 0h.5m4.25 0h.5",
  pointer: "m3.5 2.5 9 5-4 1.2-2 4.3Z",
  redo: "m10.5 3 3 3-3 3m3-3H6a3.5 3.5 0 0 0 0 7h3",
  reject: "m4 4 8 8m0-8-8 8",
  right: "m6 4 4 4-4 4",
  undo: "m5.5 3-3 3 3 3m-3-3H10a3.5 3.5 0 0 1 0 7H7",
  zone: "M2.5 3h7v4h4v6h-11Z",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
