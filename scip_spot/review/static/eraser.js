// A picture of a box of the sheet, on which stray ink is rubbed out with the mouse.

import { freshContext } from "./dom.js";
import { request } from "./server.js";

/** The room for the picture, in CSS pixels. */
const [WIDTH, HEIGHT] = [440, 280];

export class Eraser {
  /** @type {[number, import("./model.js").Point[]][]} Each stroke's radius and points, in page units. */
  strokes = [];
  #picture = null;
  #pointer = null;

  /** @param {() => number} radius The brush's radius now, in CSS pixels. */
  constructor(canvas, box, radius, onStroke) {
    Object.assign(this, { canvas, box, radius, onStroke });
    const [width, height] = [box[2] - box[0], box[3] - box[1]];
    this.scale = Math.min(WIDTH / width, HEIGHT / height);
    canvas.style.width = `${width * this.scale}px`;
    canvas.style.height = `${height * this.scale}px`;
    // A stroke may begin beside the picture, which is how its edge is cleaned.
    const easel = canvas.parentElement;
    easel.onpointerdown = (event) => {
      if (event.button) return;
      easel.setPointerCapture(event.pointerId);
      this.strokes.push([radius() / this.scale, []]);
      easel.onpointermove(event);
      onStroke();
    };
    easel.onpointermove = (event) => {
      const { left, top } = canvas.getBoundingClientRect();
      this.#pointer = [box[0] + (event.clientX - left) / this.scale, box[1] + (event.clientY - top) / this.scale];
      if (easel.hasPointerCapture(event.pointerId)) this.strokes.at(-1)?.[1].push(this.#pointer);
      this.paint();
    };
    easel.onpointerleave = () => {
      this.#pointer = null;
      this.paint();
    };
  }

  async load(sheet) {
    const size = Math.round(
      Math.max(this.canvas.clientWidth, this.canvas.clientHeight) * Math.min(devicePixelRatio, 2),
    );
    const response = await request("GET", `sheets/${sheet}/crop?box=${this.box}&size=${size}`);
    this.#picture = await createImageBitmap(await response.blob());
    this.paint();
  }

  undo() {
    this.strokes.pop();
    this.paint();
    this.onStroke();
  }

  paint() {
    const context = freshContext(this.canvas);
    const [x0, y0, x1, y1] = this.box;
    context.scale(this.scale, this.scale);
    context.translate(-x0, -y0);
    if (this.#picture) context.drawImage(this.#picture, x0, y0, x1 - x0, y1 - y0);
    Object.assign(context, { strokeStyle: "#fff", fillStyle: "#fff", lineCap: "round", lineJoin: "round" });
    for (const [radius, points] of this.strokes) {
      context.beginPath();
      context.arc(...points[0], radius, 0, 2 * Math.PI);
      context.fill();
      context.beginPath();
      for (const point of points) context.lineTo(...point);
      context.lineWidth = 2 * radius;
      context.stroke();
    }
    if (!this.#pointer) return;
    Object.assign(context, { strokeStyle: "#1d5fd1", lineWidth: 1 / this.scale });
    context.beginPath();
    context.arc(...this.#pointer, this.radius() / this.scale, 0, 2 * Math.PI);
    context.stroke();
  }
}
