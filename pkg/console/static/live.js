// Keeps the elements marked data-live up to date. When the server tells of a change,
// the page is fetched again and patched in place, so focus and scrolling stay.

/**
 * @param {Node} a
 * @param {Node} b
 */
function alike(a, b) {
  return a.nodeName === b.nodeName && idOf(a) === idOf(b);
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.getAttribute("id") : null;
}

/**
 * @param {Node} shown
 * @param {Node} fresh
 */
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // What is open is the user's choice.
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  patchChildren(shown, fresh);
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function patchChildren(shown, fresh) {
  const kept = new Set([...fresh.children].map(idOf));
  for (const child of [...shown.children]) {
    if (idOf(child) && !kept.has(idOf(child))) child.remove();
  }
  const present = new Set([...shown.children].map(idOf));
  let next = shown.firstChild;
  for (const child of [...fresh.childNodes]) {
    // An element with an id is worth going on to, as it may have the focus.
    const sought = idOf(child) !== null && present.has(idOf(child));
    while (sought && next && !alike(next, child)) next = drop(next);
    if (next && alike(next, child)) {
      patch(next, child);
      next = next.nextSibling;
    } else {
      shown.insertBefore(child, next);
    }
  }
  while (next) next = drop(next);
}

/**
 * Removes a node, and returns the one after it.
 * @param {ChildNode} node
 */
function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

/** @param {boolean} stale */
function markStale(stale) {
  document.getElementById("stale")?.toggleAttribute("hidden", !stale);
}

async function refresh() {
  const response = await fetch(location.href);
  markStale(response.status >= 500);
  if (response.status >= 500) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const shown = document.querySelectorAll("[data-live]");
  const fresh = page.querySelectorAll("[data-live]");
  // The token has ended, or the deployment has gone.
  if (!response.ok || response.redirected) location.reload();
  else if (shown.length === fresh.length) shown.forEach((element, i) => patch(element, fresh[i]));
  else patch(document.body, page.body);
}

let outdated = false;
let refreshing = false;

// A large page rests for as long as it took, so that it never fills the browser's time.
async function catchUp() {
  outdated = true;
  if (refreshing) return;
  refreshing = true;
  while (outdated) {
    outdated = false;
    const began = performance.now();
    await refresh().catch(() => markStale(true));
    await new Promise((resolve) => setTimeout(resolve, performance.now() - began));
  }
  refreshing = false;
}

/** @type {EventSource | undefined} */
let changes;

// A hidden tab lets go of its connection, as a browser has few for each server.
function listen() {
  changes?.close();
  const url = document.body.dataset.changes;
  if (!url || document.hidden) return;
  changes = new EventSource(url);
  changes.onmessage = catchUp;
  changes.onerror = () => {
    changes?.close();
    catchUp();
    setTimeout(listen, 2000);
  };
}

document.addEventListener("visibilitychange", listen);
document.addEventListener("keydown", (event) => {
  const form = document.querySelector(".actions details[open]");
  if (event.key !== "Escape" || !form) return;
  form.removeAttribute("open");
  form.querySelector("summary")?.focus();
});
listen();
