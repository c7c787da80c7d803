// Draws Markdown with marks on it. It is harmless: tags stay text, a link leads nowhere, and an image is its description.
import { blocksOf } from "./blocks.js";
import { element } from "./dom.js";
import { narrowed, overlap, slicerOf } from "./offsets.js";

// Lengths are bounded, so that a marker that is never closed costs little.
const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /`(?<code>[^`\n]{1,500})`/,
    /!?\[(?<link>[^\]\n]{1,500})\]\((?<address>(?:[^()\n]|\([^()\n]{0,200}\)){1,2000})\)/,
    /(?<![\w*])(?<double>\*\*|__)(?<strong>\S(?:.{0,1000}?\S)??)\k<double>(?![\w*])/,
    /(?<![\w*])(?<single>[*_])(?<em>[^\s*_](?:.{0,1000}?[^\s*])??)\k<single>(?![\w*])/,
    /~~(?<s>[^~\n]{1,1000})~~/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "dgs",
);

export class Markdown {
  #slice;
  #narrow;
  #wrap;
  #drawn = []; // for each block, its node and the marks that it was drawn with

  // `wrap(words, marks)` gives the node for words that have marks over them. `readers` are as for `blocksOf`.
  constructor(text, wrap, readers) {
    [this.#slice, this.#narrow, this.#wrap] = [slicerOf(text), narrowed(text), wrap];
    this.blocks = blocksOf(text, readers);
    this.node = element("div", { className: "markdown" });
  }

  // Only the blocks whose marks have changed are drawn again, as a source may have hundreds of pages.
  draw(marks) {
    this.blocks.forEach((block, at) => {
      const own = marks.filter((mark) => overlap(mark, block));
      const [before, signature] = [this.#drawn[at], JSON.stringify(own)];
      if (before?.signature === signature) return;
      const node = this.#block(block, own);
      if (before) before.node.replaceWith(node);
      else this.node.append(node);
      this.#drawn[at] = { node, signature };
    });
    return this.node;
  }

  // A passage by itself. One in a table is given as its rows, under the header.
  excerpt(span) {
    const within = (parts) => parts.filter((part) => overlap(part, span));
    const words = ({ from = span.start, to, end }) =>
      this.#words("p", { from: Math.max(from, span.start), end: Math.min(to ?? end, span.end) }, []);
    return within(this.blocks).flatMap((block) => {
      if (block.kind !== "table") return within(block.items ?? [block]).map(words);
      return this.#table({ ...block, rows: within(block.rows) }, block.caption ? [{ ...span, kind: "passage" }] : []);
    });
  }

  #block(block, marks) {
    const { kind, level, from, to } = block;
    if (kind === "heading") return this.#words("p", block, marks, { className: `heading level-${level}` });
    if (kind === "code") return element("pre", {}, ...this.#pieces(from, to, marks));
    if (kind === "table") return this.#table(block, marks);
    if (kind === "list") return this.#list(block.items, marks);
    if (kind === "rule") return element("hr", {});
    return this.#words(kind === "quote" ? "blockquote" : "p", block, marks);
  }

  #table({ caption, header, rows }, marks) {
    const cellOf = (tag, cell) =>
      this.#words(this.#narrow.slice(cell.from, cell.end).trim() ? tag : "td", cell, cell.isLabel ? [] : marks);
    const rowOf = (tag) => (row) => element("tr", {}, ...row.cells.map((cell) => cellOf(tag, cell)));
    const body = element("tbody", {});
    for (const row of rows) body.append(rowOf("td")(row));
    return element(
      "table",
      {},
      caption && this.#words("caption", caption, []),
      header && element("thead", {}, rowOf("th")(header)),
      body,
    );
  }

  #list(items, marks) {
    const listFor = (item) => ({ indent: item.indent, node: element(item.number ? "ol" : "ul", {}) });
    const open = [listFor(items[0])];
    for (const item of items) {
      while (open.length > 1 && item.indent < open.at(-1).indent) open.pop();
      if (item.indent > open.at(-1).indent) {
        open.push(listFor(item));
        open.at(-2).node.lastChild.append(open.at(-1).node);
      }
      open.at(-1).node.append(this.#words("li", item, marks, item.number && { value: item.number }));
    }
    return open[0].node;
  }

  #words(tag, { from, end }, marks, properties) {
    const node = element(tag, properties);
    let done = from;
    for (const { index, 0: whole, groups, indices } of this.#narrow.slice(from, end).matchAll(INLINE)) {
      const kind = ["escaped", "code", "link", "strong", "em", "s"].find((name) => groups[name]);
      const [start, stop] = indices.groups[kind].map((offset) => from + offset);
      const inner = { from: start, end: stop };
      node.append(...this.#pieces(done, from + index, marks));
      if (kind === "escaped") node.append(...this.#pieces(start, stop, marks));
      else if (kind === "code") node.append(element("code", {}, ...this.#pieces(start, stop, marks)));
      else if (kind === "link")
        node.append(this.#words("span", inner, marks, { className: "link", title: groups.address }));
      else node.append(this.#words(kind, inner, marks));
      done = from + index + whole.length;
    }
    node.append(...this.#pieces(done, end, marks));
    return node;
  }

  // The words between two offsets, cut at every mark's edge.
  #pieces(start, end, marks) {
    const own = marks.filter((mark) => overlap(mark, { start, end }));
    const edges = own.flatMap((mark) => [mark.start, mark.end]).filter((edge) => start < edge && edge < end);
    const cuts = [...new Set([start, end, ...edges])].sort((a, b) => a - b);
    return cuts.slice(1).map((stop, at) => {
      const words = this.#slice(cuts[at], stop);
      const over = own.filter((mark) => overlap(mark, { start: cuts[at], end: stop }));
      return over.length ? this.#wrap(words, over) : words;
    });
  }
}
