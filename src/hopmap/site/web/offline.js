// The service worker. It keeps a copy of the site, for when the server cannot be reached.
const scope = /** @type {any} */ (self);
/** @type {{version: string, files: string[]}} build.py sets it above. */
const SITE = scope.site;
const PREFIX = `hopmap ${scope.registration.scope} `;
const CACHE = PREFIX + SITE.version;

async function keepCopy() {
  const requests = ["./", ...SITE.files].map((name) => new Request(name, { cache: "no-cache" }));
  // Some course pages serve no folder, only its index.html.
  const [folder, ...files] = requests;
  const cache = await caches.open(CACHE);
  await Promise.all([cache.addAll(files), cache.add(folder).catch(console.warn)]);
  await scope.skipWaiting();
}

async function dropOldCopies() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/** @param {Request} request */
async function freshOrKept(request) {
  try {
    return await fetch(request, { cache: "no-cache" });
  } catch {
    return (
      (await caches.match(request, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ??
      Response.error()
    );
  }
}

scope.oninstall = (/** @type {any} */ event) => event.waitUntil(keepCopy());
scope.onactivate = (/** @type {any} */ event) => event.waitUntil(dropOldCopies());
scope.onfetch = (/** @type {any} */ event) => event.respondWith(freshOrKept(event.request));
