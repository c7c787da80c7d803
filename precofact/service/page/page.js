// Text from the user or the server only ever enters the page as text nodes.
const $ = (id) => document.getElementById(id);

const EXAMPLES = {
  "One detail is wrong": {
    claim: "The Harwick bridge opened in 1987 and was designed by Ingrid Solheim.",
    evidence: [
      "Work on the Harwick bridge began in 1987, to a design by Ingrid Solheim. Floods delayed it twice. The bridge opened to traffic in 1991.",
    ],
  },
  "Supported, in other words": {
    claim: "The Lindmoor library holds more than 30 medieval maps.",
    evidence: ["After a gift in 2019, the library at Lindmoor holds thirty-three medieval maps."],
  },
  "Two sources disagree": {
    claim: "The Tarn valley railway closed in 1964.",
    evidence: [
      "The Tarn valley railway closed in 1964, when the quarry was worked out.",
      "The Tarn valley railway never closed, and still runs every day.",
    ],
  },
};

const REASONS = {
  unsure: "The model is unsure.",
  sources_conflict: "The sources disagree: a straight underline supports the claim, and a wavy one refutes it.",
  aspects_contradict: "The answers to the questions point the other way.",
  not_english: "The text does not look like English, which is all that the models know.",
  evidence_left_out: "More of the evidence bears on the claim than the model could read.",
  member_warning: "A model could not read all of the claim, or gave no answer.",
};

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function addDocument(value = "") {
  const number = $("documents").querySelectorAll("textarea").length + 1;
  const id = `document-${number}`;
  const box = element("textarea", { id, rows: 6, required: number === 1, value });
  const title = number === 1 ? "Evidence" : `Evidence, document ${number}`;
  $("documents").append(element("label", { htmlFor: id }, title), box);
  return box;
}

function highlighted(text, spans) {
  const characters = Array.from(text); // offsets count code points, not UTF-16 units
  const edges = new Set([0, characters.length, ...spans.flatMap((s) => [s.start, s.end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  const box = element("p", { className: "document", tabIndex: 0 });
  for (const [index, end] of cuts.slice(1).entries()) {
    const start = cuts[index];
    const kinds = new Set(spans.filter((s) => s.start <= start && end <= s.end).map((s) => s.kind));
    const tag = kinds.delete("answer") ? "mark" : "span";
    const className = tag === "mark" ? "" : [...kinds].join(" ");
    box.append(element(tag, { className }, characters.slice(start, end).join("")));
  }
  return box;
}

function show(verdict) {
  $("label").textContent = verdict.label ?? "No verdict";
  $("label").className = verdict.label ?? "";
  $("review").hidden = !verdict.needs_review;
  $("probabilities").replaceChildren(
    ...Object.entries(verdict.probabilities ?? {}).map(([label, value]) =>
      element("div", {}, label, element("progress", { value, ariaLabel: label }), `${(100 * value).toFixed(1)}%`),
    ),
  );
  const notes = [...verdict.review_reasons.map((reason) => REASONS[reason] ?? reason), ...verdict.warnings];
  $("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));

  $("aspects").hidden = verdict.aspects.length === 0;
  $("aspects").tBodies[0].replaceChildren(
    ...verdict.aspects.map((aspect) =>
      element(
        "tr",
        {},
        ...[aspect.question, aspect.claim_answer, aspect.evidence_answer].map((text) => element("td", {}, text || "–")),
        element("td", { className: aspect.status }, aspect.status),
      ),
    ),
  );

  const spans = Object.entries({
    passage: verdict.passages,
    answer: verdict.aspects.map((aspect) => aspect.evidence_span).filter(Boolean),
    ...verdict.conflict,
  }).flatMap(([kind, found]) => found.map((span) => ({ ...span, kind })));
  $("evidence").replaceChildren(
    ...verdict.evidence.map((text, index) => highlighted(text, spans.filter((s) => s.document === index))),
  );
  $("result").hidden = false;
  for (const box of $("evidence").children) box.scrollTop = box.querySelector("mark, .passage")?.offsetTop - 40 || 0;
  $("result").focus();
}

async function problemOf(response) {
  if (response.status === 401) {
    $("key-section").open = true;
    $("key").focus();
    return "This service needs its API key.";
  }
  const { detail } = await response.json().catch(() => ({}));
  if (Array.isArray(detail)) {
    return detail.map((fault) => `${fault.loc[1] ?? "request"}: ${fault.msg.replace("Value error, ", "")}`).join("; ");
  }
  const again = response.headers.has("Retry-After") ? " Try again in a moment." : "";
  return `The service refused: ${detail ?? `HTTP ${response.status}`}.${again}`;
}

async function verify(event) {
  event.preventDefault();
  if ($("submit").ariaDisabled === "true") return;
  $("submit").ariaDisabled = "true"; // a disabled button would lose the keyboard's focus
  $("status").textContent = "Verifying…";
  $("error").hidden = $("result").hidden = true;
  const filled = (texts) => texts.filter((text) => text.trim());
  const key = $("key").value.trim();
  let problem;
  try {
    const response = await fetch("v1/verify", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
      body: JSON.stringify({
        claim: $("claim").value,
        evidence: filled([...$("documents").querySelectorAll("textarea")].map((box) => box.value)),
        question: filled($("questions").value.split("\n")),
      }),
    });
    if (response.ok) show(await response.json());
    else problem = await problemOf(response);
  } catch {
    problem = "The service could not be reached.";
  }
  $("error").textContent = problem ?? "";
  $("error").hidden = !problem;
  $("status").textContent = "";
  $("submit").ariaDisabled = "false";
}

addDocument();
$("example").append(...Object.keys(EXAMPLES).map((name) => element("option", {}, name)));
$("example").addEventListener("change", () => {
  const example = EXAMPLES[$("example").value];
  if (!example) return;
  $("claim").value = example.claim;
  $("questions").value = "";
  $("documents").replaceChildren();
  example.evidence.forEach((text) => addDocument(text));
});
$("add-document").addEventListener("click", () => addDocument().focus());
$("form").addEventListener("submit", verify);
