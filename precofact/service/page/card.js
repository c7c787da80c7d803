// What is wrong or right with one claim of a draft, and what the editor can do about it.
import { verdictChoice } from "./corrections.js";
import { button, element } from "./dom.js";
import { groundsOf } from "./grounds.js";
import { Markdown } from "./markdown.js";
import { narrowed, shifted } from "./offsets.js";

export const KINDS = {
  conflict: "A source says otherwise",
  baseless: "No source says this",
  disputed: "The sources disagree",
  doubtful: "Look at this",
};

// The sentence with the mark on it. A table's row stands under its header.
function sentenceOf(claim, mark) {
  const lead = claim.header && `${claim.header}\n`;
  const view = new Markdown(lead + claim.text, (words) => element("mark", { className: mark.kind }, words));
  return view.draw(mark ? [shifted(mark, narrowed(lead).length - claim.start)] : []);
}

// `accept` and `rewrite` are false once the draft has changed, as the words may have moved.
export function cardOf({ claim, mark }, { accept, dismiss, rewrite, giveVerdict }) {
  const title = mark ? KINDS[mark.kind] : claim.correction ? "Supported, by your verdict" : "Supported";
  const deciding = mark?.kind === "baseless" || mark?.passage ? mark.passage : claim.passages[0];
  const canAccept = mark?.suggestion && accept;
  return element(
    "article",
    {},
    element("h3", { className: mark ? "" : "Support" }, title),
    sentenceOf(claim, mark),
    ...groundsOf(claim, deciding, mark?.kind === "baseless" ? "The closest:" : ""),
    mark?.suggestion && !accept && element("p", {}, `The source has “${mark.suggestion}”. Check again to accept that.`),
    element(
      "div",
      { className: "bar" },
      canAccept &&
        button(`Change to “${mark.suggestion}”`, accept, { id: "accept", className: "main", ariaKeyShortcuts: "A" }),
      mark && button("Dismiss", dismiss, { id: "dismiss", title: "These words are right", ariaKeyShortcuts: "D" }),
      rewrite &&
        button("Edit", rewrite, { id: "rewrite", title: "Select these words in the draft", ariaKeyShortcuts: "E" }),
      verdictChoice(claim.correction?.label, giveVerdict),
    ),
  );
}
