// Fetching an export, and handing it to the browser.

import { el } from "./dom.js";
import { tell, warn } from "./messages.js";
import { allSent } from "./model.js";
import { request, sentence } from "./server.js";

function fileName(response) {
  const header = response.headers.get("Content-Disposition");
  const encoded = header.match(/filename\*=utf-8''([^;]+)/i);
  return encoded ? decodeURIComponent(encoded[1]) : header.match(/filename="([^"]+)"/)[1];
}

export async function download(path) {
  tell("Preparing the export…");
  try {
    await allSent();
    const response = await request("GET", path);
    const [href, name] = [URL.createObjectURL(await response.blob()), fileName(response)];
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const notices = JSON.parse(response.headers.get("X-Notices")).map(sentence);
    if (notices.length) warn(`Exported ${name}, but it is incomplete. ${notices.join(" ")}`);
    else tell(`Exported ${name}. It is with your downloads.`);
  } catch (error) {
    warn(`Not exported. ${error.message}`);
  }
}
