// The tag patterns that this tab counts by. They read as in takeoff/patterns.py.

/** `patterns` is replaced, never altered. */
export const filter = { patterns: [] };

export const readPatterns = (text) => [...new Set(text.split(",").map((part) => part.trim()))].filter(Boolean);

const SIGNS = { "*": ".*", "?": ".", "#": "\\d+" };
const compiled = new Map();

function compile(pattern) {
  const source = pattern.replace(/\*+/g, "*").replace(/\[(!?)(\]?[^\]]*)\]|[^]/g, (sign, not, members) => {
    if (members) return `[${not && "^"}${members.replace(/[\\\]^[]/g, "\\$&")}]`;
    return SIGNS[sign] ?? sign.replace(/\W/g, "\\$&");
  });
  try {
    return new RegExp(`^${source}$`, "is");
  } catch {
    return /(?!)/; // A range that runs backwards fits nothing.
  }
}

function fits(tag, pattern) {
  if (!compiled.has(pattern)) compiled.set(pattern, compile(pattern));
  return tag.toLowerCase() === pattern.toLowerCase() || compiled.get(pattern).test(tag);
}

const LEGS = /^(?:[a-z](?:, ?[a-z]){0,3}|[a-z]{2})$/;

/** No capital fits a switch leg: type B is not leg b. */
const mayFit = (text, pattern, tag) => text === tag || pattern === pattern.toLowerCase() || !LEGS.test(text);

/** The first of the patterns that fits the whole of one of the item's texts, if any. */
export const firstFit = ({ tag, texts }, patterns) =>
  patterns.find((each) => texts.some((text) => mayFit(text, each, tag) && fits(text, each)));

export const passes = (item) => !filter.patterns.length || firstFit(item, filter.patterns) !== undefined;
