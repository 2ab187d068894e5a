// Painting outlines and labels over the sheet.

export const cornersOf = ([x0, y0, x1, y1]) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

export const boundsOf = (points) =>
  [Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(...points.map((point) => point[axis]))));

/** Begin a path round these page points, and return where they are on the screen. */
export function outline(context, polygon, { scale, left, top }) {
  const points = polygon.map(([x, y]) => [x * scale + left, y * scale + top]);
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.closePath();
  return points;
}

/** White text on a colour, standing on a point of the screen. */
export function writeLabel(context, text, [x, y], colour) {
  Object.assign(context, { font: "600 11px system-ui, sans-serif", fillStyle: colour });
  context.fillRect(x - 1, y - 16, context.measureText(text).width + 10, 16);
  context.fillStyle = "#fff";
  context.fillText(text, x + 4, y - 4);
}
