// The user's own files: a PDF is opened at its page, and a Word draft gets its comments. They are
// too large for the tab's storage, so they go in the browser's cache, under a key that only this
// tab has. Over plain HTTP from another host there is no such cache, and they last until a reload.
const NAME = "precofact-originals";
const WEEK_MILLISECONDS = 7 * 24 * 3600 * 1000;
const inMemory = new Map();

const random = (length) => crypto.getRandomValues(new Uint8Array(length));

async function openVault() {
  const tab = JSON.parse(sessionStorage.getItem(NAME)) ?? { name: `${NAME} ${Date.now()}`, key: [...random(32)] };
  sessionStorage.setItem(NAME, JSON.stringify(tab));
  for (const name of await caches.keys()) {
    const [owner, opened] = name.split(" ");
    if (owner === NAME && name !== tab.name && Date.now() - opened > WEEK_MILLISECONDS) await caches.delete(name);
  }
  const key = await crypto.subtle.importKey("raw", Uint8Array.from(tab.key), "AES-GCM", false, ["encrypt", "decrypt"]);
  return { name: tab.name, key };
}

const vault = openVault().catch(() => null);
const cipherOf = (id) => ({ name: "AES-GCM", iv: new TextEncoder().encode(id) }); // no id is used twice

async function store(id, bytes) {
  const { name, key } = await vault;
  await (await caches.open(name)).put(id, new Response(await crypto.subtle.encrypt(cipherOf(id), key, bytes)));
}

async function restore(id) {
  const { name, key } = await vault;
  const sealed = await caches.match(id, { cacheName: name });
  return crypto.subtle.decrypt(cipherOf(id), key, await sealed.arrayBuffer());
}

// Returns the file's id.
export async function keepOriginal(file) {
  const [id, bytes] = [random(16).join("-"), await file.arrayBuffer()];
  inMemory.set(id, bytes);
  await store(id, bytes).catch(() => {});
  return id;
}

// Its bytes, or null if the browser no longer has them.
export const originalOf = async (id) => inMemory.get(id) ?? restore(id).catch(() => null);
