// Keeps the page up to date. When the server tells of a change, the page is fetched again and patched in place.

import { showLog } from "./log.js";
import { patchKeepingFocus } from "./patch.js";

const { self, changes } = document.body.dataset;

/** @param {boolean} stale */
function markStale(stale) {
  document.getElementById("stale")?.toggleAttribute("hidden", !stale);
}

/** @param {string} url */
async function refresh(url) {
  const response = await fetch(url);
  markStale(response.status >= 500);
  if (response.status >= 500) return;
  // The session has ended, or the deployment has gone.
  if (!response.ok) return location.reload();
  const shown = document.querySelector("main");
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (shown && fresh) patchKeepingFocus(shown, fresh);
}

let outdated = false;
let refreshing = false;
let timer = 0;

// A large page rests for as long as it took, so that it never fills the browser's time, or the server's.
async function catchUp() {
  outdated = true;
  if (refreshing || !self || document.hidden) return;
  refreshing = true;
  while (outdated) {
    outdated = false;
    const began = performance.now();
    await refresh(self).catch(() => markStale(true));
    await new Promise((resolve) => setTimeout(resolve, performance.now() - began));
  }
  refreshing = false;
  clearTimeout(timer);
  timer = setTimeout(catchUp, 1000 * Number(document.querySelector("main")?.dataset.refresh));
}

/** @type {EventSource | undefined} */
let stream;

// A hidden tab lets go of its connection, as a browser has few for each server.
function listen() {
  stream?.close();
  if (!changes || document.hidden) return;
  stream = new EventSource(changes);
  stream.addEventListener("outdated", catchUp);
  stream.addEventListener("log", (event) => showLog(JSON.parse(event.data)));
  stream.onerror = () => {
    stream?.close();
    catchUp();
    setTimeout(listen, 2000);
  };
}

document.addEventListener("visibilitychange", listen);
listen();
