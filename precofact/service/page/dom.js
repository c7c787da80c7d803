// Text from the user or the server only ever enters the page as text nodes.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (words, onclick, properties) =>
  element("button", { type: "button", onclick, ...properties }, words);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

// If drawing replaces or hides what has the focus, the focus goes to its successor, or else to `fallback`.
export function keepingFocus(fallback, draw) {
  const focused = document.activeElement;
  draw();
  if (focused.checkVisibility()) return;
  const successor = focused.id && $(focused.id);
  (successor && successor.checkVisibility() ? successor : fallback).focus({ preventScroll: true });
}

// Scrolls the pane alone, where scrollIntoView would move the whole page too.
export function reveal(pane, node) {
  if (!node) return;
  const [frame, box] = [pane.getBoundingClientRect(), node.getBoundingClientRect()];
  if (box.top < frame.top || box.bottom > Math.min(frame.bottom, innerHeight))
    pane.scrollTop += box.top - frame.top - frame.height / 4;
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
