// What is known about a draft. It grows part by part, and most of it carries over an edit.
//
// Its `units` are the claims and the skipped parts, in order. A claim's `faults` count from the
// claim's own start, so that it can move. `todo` has the stretches that are not yet checked.
import { blocksOf, frameAt } from "./blocks.js";
import { narrowed, overlap, shifted, slicerOf } from "./offsets.js";

const PART_CHARACTERS = 400; // a few claims: results show soon, and no request nears the deadline
const RECENT_CHARACTERS = 100; // as in language/claims.py
const byStart = (a, b) => a.start - b.start;

export const claimsOf = (report) => report.units.filter((unit) => !unit.reason);

export const sameSources = (a, b) =>
  a.length === b.length && a.every(({ name, text }, at) => name === b[at].name && text === b[at].text);

export const isAbout = (report, { text, prompt, sources }) =>
  report.text === text && report.prompt === prompt && sameSources(report.sources, sources);

// Gives a function from an offset to the words that a sentence there stands under.
export function framesOf(text) {
  const [blocks, slice] = [blocksOf(text), slicerOf(text)];
  return (offset) => {
    const { kind, above, header } = frameAt(blocks, offset);
    const wordsOf = ({ start, end }) => slice(start, end);
    return { kind, above: above.map(wordsOf), header: header ? wordsOf(header) : "" };
  };
}

// The first of the sentences that `spans[at]` is read after: one always, and more while they are short.
function firstRead(spans, at, isProse) {
  let first = at - 1;
  const hasRoom = () => spans[at - 1].end - spans[first - 1].start <= RECENT_CHARACTERS;
  while (first > 0 && isProse(spans[at]) && isProse(spans[first]) && hasRoom()) first -= 1;
  return first;
}

// A sentence's results hold wherever the new text has the same sentence, after the same ones, in the
// same frame. One character before them and one word after show that they are still split alike.
// Returns the stretches of the new text that need no check, each with its units.
function survivors(old, text) {
  const [before, after] = [old.text, text].map((each) => `\0${each}\0`); // so that the ends must match too
  const [narrowBefore, narrowAfter] = [before, after].map(narrowed);
  const [sliceBefore, sliceAfter] = [before, after].map(slicerOf);
  const [oldFrame, newFrame] = [old.text, text].map(framesOf);
  const groups = [...Map.groupBy(old.units, ({ start }) => start).values()]; // a long row is several claims
  const [spans, found] = [groups.map(([unit]) => unit), []];
  const isProse = ({ start }) => oldFrame(start).kind === "paragraph";
  spans.forEach(({ start, end, reason }, at) => {
    if (reason === "thinking") return; // that depends on tags, which may be far away
    const next = spans[at + 1]?.start ?? narrowBefore.length - 2;
    const from = spans[firstRead(spans, at, isProse) - 1]?.end ?? 0;
    const to = next + 1 + narrowBefore.slice(next + 1, next + 30).match(/^\S*/)[0].length;
    const by = narrowAfter.indexOf(narrowBefore.slice(from, to), (found.at(-1)?.end ?? 0) - (start - from)) - from;
    if (from + by < 0 || sliceAfter(from + by, to + by) !== sliceBefore(from, to)) return;
    if (JSON.stringify(oldFrame(start)) !== JSON.stringify(newFrame(start + by))) return;
    // The space and the markers around it need no check either, unless they have had none.
    const unchecked = old.todo.find((part) => part.end > end)?.start ?? next;
    found.push({
      units: groups[at].map((unit) => shifted(unit, by)),
      start: at || old.todo[0]?.start < start ? start + by : 0,
      end: Math.max(end, Math.min(next, unchecked)) + by,
    });
  });
  return found;
}

// A report to be filled in, which starts with whatever still holds of the `old` one.
export function reportFor(asked, old) {
  if (old && isAbout(old, asked)) return old;
  const isAlike = old && isAbout(old, { ...asked, text: old.text });
  const [kept, narrow] = [isAlike ? survivors(old, asked.text) : [], narrowed(asked.text)];
  const gaps = [...kept, { start: narrow.length }].map(({ start }, at) => ({
    start: kept[at - 1]?.end ?? 0,
    end: start,
  }));
  return {
    ...asked,
    documents: isAlike ? old.documents : asked.sources,
    units: kept.flatMap(({ units }) => units),
    todo: gaps.filter(({ start, end }) => narrow.slice(start, end).trim()),
  };
}

export const nextPart = ({ todo: [first] }) =>
  first && { start: first.start, end: Math.min(first.end, first.start + PART_CHARACTERS) };

export const shareChecked = ({ text, todo }) =>
  1 - todo.reduce((sum, { start, end }) => sum + end - start, 0) / narrowed(text).length;

// The service's row, with each passage numbered by `documents`, and named. From an index, each row brings documents of its own.
export function located(row, sources, known = sources) {
  const found = sources.length ? [] : row.evidence.filter((text) => !known.some((document) => document.text === text));
  const documents = found.length ? [...known, ...found.map((text) => ({ text }))] : known;
  const named = (span) => {
    if (!sources.length)
      return { ...span, document: documents.findIndex(({ text }) => text === row.evidence[span.document]) };
    const { name, places = [] } = sources[span.document];
    return { ...span, source: name, place: places.findLast(({ start }) => start <= span.start)?.place ?? null };
  };
  const fields = JSON.parse(JSON.stringify({ ...row, evidence: undefined }), (_, part) =>
    part?.document === undefined ? part : named(part),
  );
  return { ...fields, documents };
}

export function withPart(report, part, row) {
  const { claims, spans, skipped, declined, documents } = located(row, report.sources, report.documents);
  const ownerOf = (span) => claims.find((claim) => overlap(span, claim));
  const faultsOf = (claim) =>
    spans.filter((span) => ownerOf(span) === claim).map((span) => shifted(span, -claim.start));
  // Only the service knows which scores are too near even, and it says so for the weakest claim of each part.
  const isUnsure = (claim) => (claim.score === row.score ? row : claim).needs_review;
  const judged = claims.map((claim) => ({ ...claim, faults: faultsOf(claim), isUnsure: isUnsure(claim) }));
  const fresh = [...judged, ...skipped].map((unit) => ({ ...unit, declined }));
  const reach = Math.max(part.end, ...fresh.map(({ end }) => end));
  // An edit can join what were two sentences, and then the one that was kept has to go.
  const stale = new Set(report.units.filter((unit) => fresh.some((other) => overlap(unit, other))));
  const todo = [...report.todo, ...stale].map(({ start, end }) => ({ start: Math.max(start, reach), end }));
  return {
    ...report,
    documents,
    units: [...report.units.filter((unit) => !stale.has(unit)), ...fresh].sort(byStart),
    todo: todo.filter(({ start, end }) => start < end).sort(byStart),
  };
}
