// A text's Markdown structure, as offsets into it. A block's words run from `from` to `end`.
import { narrowed } from "./offsets.js";

const FENCE = /^ *(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})\s+/;
const BOLD_LINE = /^(\*\*|__)[^*_]+\1:?$/;
const RULE = /^ *([-*_])(?: *\1){2,}$/;
const ITEM = /^(\s*)(?:[-*+•·▪◦–]|(\d{1,3})[.)]) +/;
const QUOTE = /^ *(?:> ?)+/;
const UNDER_HEADER = /^(?=.*\|)(?=.*-)[\s|:-]+$/;

const linesOf = (text) =>
  Array.from(narrowed(text).matchAll(/^.*$/gm), ({ 0: line, index: start }) => {
    const words = line.trimEnd();
    return { words, start, end: start + words.length };
  });

function rowOf({ words, start, end }) {
  const bars = Array.from(words.matchAll(/(?<!\\)\|/g), (bar) => start + bar.index);
  const edges = [...(/^\s*\|/.test(words) ? [] : [start - 1]), ...bars, ...(bars.at(-1) === end - 1 ? [] : [end])];
  return { start, end, cells: edges.slice(1).map((edge, at) => ({ from: edges[at] + 1, end: edge })) };
}

// Each reader gives the block that begins at `lines[at]` and the number of its lines, or nothing.
function fenced(lines, at) {
  const fence = lines[at].words.match(FENCE)?.[1];
  if (!fence) return null;
  let last = at + 1;
  while (last < lines.length && !lines[last].words.trimStart().startsWith(fence)) last += 1;
  const inside = lines.slice(at + 1, last);
  return [
    { kind: "code", from: inside[0]?.start ?? 0, to: inside.at(-1)?.end ?? 0 },
    Math.min(last + 1, lines.length) - at,
  ];
}

function table(lines, at) {
  if (!lines[at].words.includes("|") || !UNDER_HEADER.test(lines[at + 1]?.words ?? "")) return null;
  let after = at + 2;
  while (lines[after]?.words.includes("|")) after += 1;
  const header = { ...rowOf(lines[at]), end: lines[at + 1].end };
  return [{ kind: "table", header, rows: lines.slice(at + 2, after).map(rowOf) }, after - at];
}

function heading(lines, at) {
  const { words, start } = lines[at];
  const [marker, hashes] = words.match(HEADING) ?? [];
  if (marker) return [{ kind: "heading", level: hashes.length, from: start + marker.length }, 1];
  return BOLD_LINE.test(words) && [{ kind: "heading", level: 7, from: start }, 1];
}

const rule = (lines, at) => RULE.test(lines[at].words) && [{ kind: "rule" }, 1];

function list(lines, at) {
  const items = [];
  let after = at;
  for (; lines[after]?.words; after += 1) {
    const { words, start, end } = lines[after];
    const [marker, indent, number] = words.match(ITEM) ?? [];
    if (marker) items.push({ start, from: start + marker.length, end, indent: indent.length, number });
    else if (items.length && /^\s/.test(words) && !FENCE.test(words)) items.at(-1).end = end;
    else break;
  }
  return items.length && [{ kind: "list", items }, after - at];
}

function quote(lines, at) {
  const marker = lines[at].words.match(QUOTE)?.[0];
  return marker && [{ kind: "quote", from: lines[at].start + marker.length }, 1];
}

function special(lines, at, more) {
  for (const read of [fenced, table, heading, rule, list, quote, ...more]) {
    const found = read(lines, at);
    if (found) return found;
  }
  return null;
}

function paragraph(lines, at, more) {
  let after = at + 1;
  while (lines[after]?.words && !special(lines, after, more)) after += 1;
  return [{ kind: "paragraph", from: lines[at].start }, after - at];
}

// `more` has readers for other kinds of block.
export function blocksOf(text, more = []) {
  const [lines, blocks] = [linesOf(text), []];
  for (let at = 0; at < lines.length;) {
    const [block, count] = lines[at].words ? (special(lines, at, more) ?? paragraph(lines, at, more)) : [null, 1];
    if (block) blocks.push({ ...block, start: lines[at].start, end: lines[at + count - 1].end });
    at += count;
  }
  return blocks;
}

// Of the entries in order, those that the last ones stand under: each is less deep than the next.
function enclosing(entries, depthOf, depth = Infinity) {
  const found = [];
  for (const entry of entries.toReversed()) {
    if (depthOf(entry) >= depth) continue;
    found.unshift(entry);
    depth = depthOf(entry);
  }
  return found;
}

// What the sentence at an offset is read under: `above` has its headings and lead-ins, and `header` its table's.
export function frameAt(blocks, offset) {
  const before = blocks.filter(({ start }) => start <= offset);
  const block = before.pop();
  const above = enclosing(
    before.filter(({ kind }) => kind === "heading"),
    ({ level }) => level,
  );
  const leadIn = before.findLast(({ kind }) => kind !== "list");
  if (["list", "table"].includes(block?.kind) && leadIn?.kind === "paragraph") above.push(leadIn);
  if (block?.kind === "list") {
    const lists = [...before.slice(before.indexOf(leadIn) + 1), block];
    const items = lists.flatMap((each) => each.items).filter(({ start }) => start <= offset);
    above.push(...enclosing(items, ({ indent }) => indent, items.at(-1).indent));
  }
  return { kind: block?.kind, above, header: block?.header };
}
