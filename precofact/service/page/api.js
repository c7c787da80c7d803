// Calls the service, and turns whatever goes wrong into what happened and what to do.
import { $ } from "./dom.js";

export class Problem extends Error {}
export class KeyProblem extends Problem {}

const MAX_BODY_BYTES = 8 * 2 ** 20;
const FIELDS = {
  text: "The draft",
  claim: "The claim",
  evidence: "The sources",
  question: "The questions",
  prompt: "The question",
};
const BY_STATUS = {
  408: "The upload was too slow, and the service gave up on it. Check your connection, and try again.",
  413: "That is over 8 MB, which is the most that the service takes at once. Use fewer or smaller sources.",
  429: "The service is busy with other work. Try again in a moment.",
  503: "The service is starting up, or replacing a model. Try again in a minute.",
  504: "The service ran out of time. Try again with fewer or shorter sources.",
};

function keyHeader() {
  const key = $("key").value.trim();
  const odd = key.match(/[^ -~]/u);
  if (odd)
    throw new KeyProblem(
      `The API key is wrong: it has the character “${odd[0]}”, perhaps from pasting. Type it again.`,
    );
  return key ? { Authorization: `Bearer ${key}` } : {};
}

async function problemOf(response) {
  if (response.status === 401) {
    const given = $("key").value.trim();
    return new KeyProblem(
      given ? "The API key is wrong. Ask whoever runs this service for it." : "This service needs its API key.",
    );
  }
  const { detail } = await response.json().catch(() => ({}));
  if (response.status === 422 && Array.isArray(detail)) {
    const sentence = ({ loc, msg }) =>
      `${FIELDS[loc[1]] ?? "The request"}: ${msg.replace(/^Value error, (field '\w+': )?/, "")}.`;
    return new Problem(`${detail.map(sentence).join(" ")} Change that, and try again.`);
  }
  if (response.status === 422) return new Problem(`${detail}.`);
  const fault = `The service failed, through no fault of yours. If it does so again, tell whoever runs it (error ${response.status}).`;
  return new Problem(BY_STATUS[response.status] ?? fault);
}

async function call(path, { body, type = "application/json", signal } = {}) {
  const headers = { ...keyHeader(), ...(body && { "Content-Type": type }) };
  if (body && new Blob([body]).size > MAX_BODY_BYTES) throw new Problem(BY_STATUS[413]);
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal }).catch((error) => {
    throw signal?.aborted
      ? error
      : new Problem("The service could not be reached. Check that it is running, and try again.");
  });
  if (!response.ok) throw await problemOf(response);
  return response;
}

const json = async (path, options) => (await call(path, options)).json();

export const info = (signal) => json("v1/info", { signal });

export const verify = (record, signal) => json("v1/verify", { body: JSON.stringify(record), signal });

export const check = (record, { start, end }, signal) =>
  json(`v1/check?start=${start}&end=${end}`, { body: JSON.stringify(record), signal });

// `role` is "draft" or "source".
export const readFile = (file, role, signal) =>
  json(`v1/documents?role=${role}&name=${encodeURIComponent(file.name)}`, {
    body: file,
    type: "application/octet-stream",
    signal,
  });

const inBase64 = (bytes) =>
  new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1]) });
    reader.readAsDataURL(new Blob([bytes]));
  });

// `draft` has the bytes of a Word file, or is null for a new one.
export async function commented(checked, draft, signal) {
  const body = JSON.stringify({ checked, draft: draft && (await inBase64(draft)) });
  if (new Blob([body]).size > MAX_BODY_BYTES) {
    throw new Problem(
      "The file and its comments are over the service's limit of 8 MB. Use “precofact check --comments” instead.",
    );
  }
  return (await call("v1/comments", { body, signal })).blob();
}
