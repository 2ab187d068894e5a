// The project as the page shows it: the server's last state, with the changes still on their way laid over it.

import { mention, tell, warn } from "./messages.js";
import { LostServer, ask } from "./server.js";

/**
 * @typedef {[number, number]} Point In page units.
 * @typedef {[number, number, number, number]} Box x0, y0, x1, y1 in page units.
 * @typedef {object} Item A found or added match.
 * @property {string} id
 * @property {number} sheet
 * @property {number} symbol
 * @property {Point[]} polygon
 * @property {Box} box
 * @property {?number} score Null for an added one.
 * @property {null | "accepted" | "rejected" | "added"} decision
 * @property {"match" | "doubtful" | "rejected" | "excluded"} status
 * @property {?string} tag
 * @property {?string} zone
 * @property {boolean} excluded Whether its zone is an exclusion.
 * @property {?number} variant The number of the variant that it was found as.
 */

const PULSE_MS = 600;
const RELOAD_MS = 200;

export const model = {
  /** The server's `Review`. Replaced, never altered, so what is worked out from it can be kept. */
  review: null,
  search: { running: false },
  comparing: { number: 0, running: false },
  discovering: { number: 0, running: false },
  /** Why the server cannot be reached, or null. */
  lost: null,
  /** How many changes the server has yet to answer. */
  unsaved: 0,
  /** A change that shows but is not sent yet, such as a slider in mid-drag: from a review to a review, or null. */
  trial: null,
};

const listeners = new Set();
let saved = null;
/** Changes that show but that `saved` does not hold yet. Each gets its `revision` once the server has it. */
let previews = [];
let queue = Promise.resolve();
let sent = 0;
let failures = 0;
let lastFailure;
let ownRevision = -1;
let reloadTimer;

/** @returns {() => void} Stops the listening. */
export function onChange(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Bring the whole page up to date, at once. */
export function changed() {
  if (model.review) for (const listener of listeners) listener();
}

function compose() {
  previews = previews.filter(({ revision }) => !(revision <= saved.revision));
  model.review = previews.reduce((review, { preview }) => preview(review), saved);
  if (previews.length) model.review = { ...model.review, undo: "the last change", redo: null };
  if (model.trial) model.review = model.trial(model.review);
  changed();
}

export async function reload() {
  clearTimeout(reloadTimer);
  const state = await ask("GET", "state");
  if (saved && state.revision < saved.revision) return;
  if (!saved) Object.assign(model, { search: state.search, comparing: state.comparing, discovering: state.discovering });
  saved = state;
  compose();
}

/**
 * Send a change after all earlier ones. If one fails, those behind it are dropped: they were made on top of it.
 * @param {(review: object) => object} [preview] The change as it will look, shown at once. Without one, the promise
 *   waits for the server's new state.
 * @returns {Promise<object>} The server's answer.
 */
export function send(method, path, body, preview) {
  const entry = { preview };
  const failuresBefore = failures;
  sent += 1;
  model.unsaved += 1;
  if (preview) previews.push(entry);
  const answer = queue.then(async () => {
    try {
      if (failures !== failuresBefore) throw new Error(`${lastFailure} Later changes were taken back too.`);
      const reply = await ask(method, path, body).catch((error) => {
        failures += 1;
        lastFailure = error.message;
        throw error;
      });
      ownRevision = entry.revision = reply.revision ?? ownRevision;
      // The pulse tries again, and reports, if these reloads fail.
      if (!preview) await reload().catch(() => {});
      else reloadSoon();
      return reply;
    } catch (error) {
      previews = previews.filter((other) => other !== entry);
      throw error;
    } finally {
      model.unsaved -= 1;
      compose();
    }
  });
  queue = answer.catch(() => {});
  compose();
  return answer;
}

function reloadSoon() {
  clearTimeout(reloadTimer);
  reloadTimer = setTimeout(() => (model.unsaved ? reloadSoon() : reload().catch(() => {})), RELOAD_MS);
}

/** As `send`, but a failure is shown to the user and gives null. */
export const change = (...request) =>
  send(...request).catch((error) => {
    warn(`Not saved. ${error.message}`);
    return null;
  });

/** How many changes this tab has made. */
export const changesMade = () => sent;

/** Resolves once every change made so far has been answered. */
export const allSent = () => queue;

async function pulse() {
  const sentBefore = sent;
  const idle = !model.unsaved;
  const { revision, search, comparing, discovering } = await ask("GET", "pulse");
  const wasLost = model.lost;
  model.lost = null;
  // An answer that crossed one of our own changes may be out of date.
  if (idle && sent === sentBefore) {
    if (revision !== saved.revision) {
      const foreign = revision > ownRevision && !search.running && !model.search.running;
      await reload();
      if (foreign) mention("This project was changed in another tab or window. You are looking at the latest.");
    }
    if (sent === sentBefore) Object.assign(model, { search, comparing, discovering });
  }
  if (wasLost) tell("Connected again.");
}

/** Follow the server for good: the progress of a search, and changes made elsewhere. */
export async function follow() {
  const news = () => JSON.stringify([model.search, model.comparing, model.discovering, model.lost]);
  const before = news();
  try {
    await pulse();
  } catch (error) {
    if (error instanceof LostServer) model.lost = error.message;
    else warn(error.message);
  }
  setTimeout(follow, model.lost ? 3 * PULSE_MS : model.search.running ? PULSE_MS / 3 : PULSE_MS);
  if (news() !== before) changed();
}

addEventListener("beforeunload", (event) => model.unsaved && event.preventDefault());
