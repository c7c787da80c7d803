// Text from the user or the server only ever enters the page as text nodes.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// The text cut at every span's edge, each piece with the spans over it. Offsets count code points.
export function piecesOf(text, spans) {
  const characters = Array.from(text);
  const cuts = [...new Set([0, characters.length, ...spans.flatMap((s) => [s.start, s.end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, at) => ({
    words: characters.slice(cuts[at], end).join(""),
    over: spans.filter((s) => s.start <= cuts[at] && end <= s.end),
  }));
}

// For this tab alone, so that a draft does not stay behind on a shared machine.
export const kept = {
  get: (name) => JSON.parse(sessionStorage.getItem(name)),
  set(name, value) {
    try {
      sessionStorage.setItem(name, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
};
