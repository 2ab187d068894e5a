// Loads thumbnails a few at a time, so that decisions never queue behind them and scrolling past costs nothing.

import { address } from "./server.js";

const AT_ONCE = 2;
const waiting = new Map();
let loading = 0;

function pump() {
  for (const [image, source] of waiting) {
    if (loading === AT_ONCE) return;
    waiting.delete(image);
    if (!image.isConnected) continue;
    loading += 1;
    image.onload = image.onerror = ({ type }) => {
      image.classList.toggle("loaded", type === "load");
      loading -= 1;
      pump();
    };
    image.src = source;
  }
}

/** Load an item's thumbnail into a new image, unless that has left the page when its turn comes. */
export function loadThumbnail(image, item) {
  waiting.set(image, address(`items/${encodeURIComponent(item.id)}/thumbnail`));
  queueMicrotask(pump);
}
