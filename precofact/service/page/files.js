// Takes the files that are picked or dropped. They are read one at a time, even while a check runs.
import { KeyProblem, Problem, readFile } from "./api.js";
import { $ } from "./dom.js";
import { edit, replace } from "./form.js";
import { keepOriginal } from "./originals.js";
import { state } from "./state.js";
import { run, say, tell } from "./work.js";

const FORMATS =
  ".pdf,.docx,.docm,.pptx,.xlsx,.xlsm,.eml,.html,.htm,.xhtml,.csv,.tsv,.json,.md,.markdown,.txt,.text,.rst";
const lockedOut = []; // files that wait for the API key
let queue = Promise.resolve();

export const allRead = () => queue;

const keptIf = (ending, file) => (file.name.toLowerCase().endsWith(ending) ? keepOriginal(file) : null);

function freeName(name) {
  let free = name;
  for (let copy = 2; state.work.sources.some((source) => source.name === free); copy += 1) free = `${name} (${copy})`;
  return free;
}

async function addSource(file, read) {
  const original = await keptIf(".pdf", file);
  const { sources } = state.work;
  const twin = sources.find((source) => source.name && source.text === read.text);
  if (twin) {
    twin.original = original ?? twin.original; // the browser may have lost the first copy
    say(`${file.name} is already a source${twin.name === file.name ? "" : `, as ${twin.name}`}.`);
    return edit({});
  }
  edit({ sources: [...sources.filter(({ text }) => text.trim()), { ...read, name: freeName(file.name), original }] });
}

async function openDraft(file, { text, notes }) {
  const draft = { name: file.name, text, notes, original: await keptIf(".docx", file) };
  const { work } = state;
  if (work.text === text) return edit({ mode: "text", draft });
  const values = { mode: "text", text, draft, isExample: false };
  if (work.text.trim()) replace({ ...work, ...values });
  else edit(values);
}

function take(file, role) {
  const before = queue;
  queue = run("Reading…", async (signal) => {
    await before;
    try {
      await (role === "draft" ? openDraft : addSource)(file, await readFile(file, role, signal));
    } catch (error) {
      if (error instanceof KeyProblem) lockedOut.push([file, role]);
      if (signal.aborted || error instanceof KeyProblem) throw error;
      throw new Problem(`Not added: ${error.message.includes(file.name) ? "" : `${file.name}: `}${error.message}`);
    }
  });
}

export function retryLockedOut() {
  for (const [file, role] of lockedOut.splice(0)) take(file, role);
}

function listen(role, side, button, input) {
  const takeAll = (files) => {
    tell(null);
    say("");
    for (const file of [...files].slice(0, input.multiple ? undefined : 1)) take(file, role);
  };
  input.accept = FORMATS;
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    takeAll(input.files);
    input.value = "";
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    side.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      side.classList.toggle("dropping", name === "dragover");
      if (name === "drop") takeAll(event.dataTransfer.files);
    });
  }
}

listen("source", $("sources-side"), $("add-files"), $("source-files"));
listen("draft", $("draft-side"), $("open-draft"), $("draft-file"));
