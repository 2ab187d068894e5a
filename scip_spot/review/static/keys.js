// Keyboard shortcuts. They rest while the user types or a dialog is open.

const shortcuts = new Map();

/**
 * @param {string} key In lower case, as "a", "pagedown", "ctrl+z" or "ctrl+shift+z". Command counts as Ctrl.
 * @param {(event: KeyboardEvent) => void} run
 * @param {{repeats?: boolean}} options Whether holding the key runs it again.
 */
export function onKey(key, run, { repeats = false } = {}) {
  shortcuts.set(key, { run, repeats });
}

function belongsToControl({ target, key }) {
  if (target.closest("dialog") || target.matches("input[type=text]")) return true;
  if (target.matches("select")) return /^(ArrowUp|ArrowDown|Home|End)$/.test(key);
  return target.matches("input[type=range]") && /^(Arrow|Home|End)/.test(key);
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || belongsToControl(event)) return;
  if (document.querySelector("dialog[open]")) return;
  const modifiers = event.ctrlKey || event.metaKey ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
  const shortcut = shortcuts.get(modifiers + event.key.toLowerCase());
  if (!shortcut) return;
  event.preventDefault();
  if (shortcut.repeats || !event.repeat) shortcut.run(event);
});
