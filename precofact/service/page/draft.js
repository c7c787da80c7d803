// Draws the draft. Any claim in it can be chosen, and the keyboard reaches the marked ones.
import { KINDS } from "./card.js";
import { $, element } from "./dom.js";
import { Markdown } from "./markdown.js";

const SKIPPED = {
  pleasantry: "it is a pleasantry",
  question: "it is a question",
  heading: "it is a heading",
  code: "it is code",
  no_answer: "it says that there is no answer",
  lead_in: "it leads in to what follows",
  citation: "it is a citation",
  opinion: "it is an opinion or advice",
  thinking: "it is a model's thinking, not its answer",
};
let [text, view] = [null, null];

function piece(words, over) {
  const top = over.at(-1);
  const node = element(top.kind in KINDS ? "mark" : "span", { className: top.kind, title: top.title ?? "" }, words);
  node.classList.toggle("current", top.isCurrent === true);
  if (top.stop !== undefined) node.dataset.stop = top.stop;
  return node;
}

// A mark is in several pieces where it crosses emphasis or cells. Its first one stands for it.
function makeReachable() {
  const seen = new Set();
  for (const node of $("marked").querySelectorAll("mark, .current")) {
    if (!seen.has(node.dataset.stop) && node.textContent.trim()) {
      seen.add(node.dataset.stop);
      Object.assign(node, { id: `stop-${node.dataset.stop}`, role: "button", tabIndex: 0 });
    }
  }
}

export function drawDraft(report, claims, current) {
  if (text !== report.text) [text, view] = [report.text, new Markdown(report.text, piece)];
  const layer = (kind, { start, end }, more) => ({ kind, start, end, ...more });
  const skipped = report.units.filter(({ reason }) => reason);
  const layers = [
    ...report.todo.map((part) => layer("unchecked", part, { title: "Not checked yet" })),
    ...skipped.map((part) =>
      layer("skipped", part, { title: `Not checked: ${SKIPPED[part.reason] ?? "it asserts nothing"}` }),
    ),
    ...claims.map((claim) =>
      layer("claim", claim, {
        stop: (claim.marks[0] ?? claim).start,
        isCurrent: claim === current?.claim && !current.mark,
      }),
    ),
    ...claims
      .flatMap(({ marks }) => marks)
      .map((mark) =>
        layer(mark.kind, mark, { stop: mark.start, title: KINDS[mark.kind], isCurrent: mark === current?.mark }),
      ),
  ];
  const [node, { scrollTop }] = [view.draw(layers), $("marked")];
  if (node.parentNode !== $("marked")) $("marked").replaceChildren(node);
  $("marked").scrollTop = scrollTop;
  makeReachable();
}
