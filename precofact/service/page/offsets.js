// The service counts offsets in code points, and so does the page. JavaScript counts an emoji as two.
const WIDE = /[\u{10000}-\u{10ffff}]/gu;

// A stand-in for searching the text, in which every character counts as one.
export const narrowed = (text) => text.replace(WIDE, "\ufffd");

export function slicerOf(text) {
  if (text.search(WIDE) < 0) return (start, end) => text.slice(start, end);
  const characters = Array.from(text);
  return (start, end) => characters.slice(start, end).join("");
}

export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const shifted = (span, by) => ({ ...span, start: span.start + by, end: span.end + by });
