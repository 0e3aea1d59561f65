// Makes what is shown like a fresh copy, and touches only what differs. So focus, typed
// text, open dialogs and scrolling stay.

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
export function patch(shown, fresh) {
  if (shown.hasAttribute("data-scripted") || shown.isEqualNode(fresh)) return;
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
  const partners = pairChildren(shown, fresh);
  let next = shown.firstChild;
  for (const child of [...fresh.childNodes]) {
    const partner = partners.get(child);
    if (partner && child instanceof Element) {
      while (next instanceof Text) next = drop(next);
      patch(partner, child);
      if (partner === next) next = next.nextSibling;
      else shown.insertBefore(partner, next);
    } else if (child instanceof Text && next instanceof Text) {
      if (next.data !== child.data) next.data = child.data;
      next = next.nextSibling;
    } else {
      shown.insertBefore(child, next);
    }
  }
  while (next) next = drop(next);
}

/**
 * Gives each fresh element the first shown one of its kind and id, and removes those that are left.
 * @param {Element} shown
 * @param {Element} fresh
 */
function pairChildren(shown, fresh) {
  /** @type {Map<string, Element[]>} */
  const alike = new Map();
  for (const child of [...shown.children].reverse()) {
    const others = alike.get(kindOf(child));
    if (others) others.push(child);
    else alike.set(kindOf(child), [child]);
  }
  /** @type {Map<Node, Element | undefined>} */
  const partners = new Map([...fresh.children].map((child) => [child, alike.get(kindOf(child))?.pop()]));
  for (const left of [...alike.values()].flat()) left.remove();
  return partners;
}

/** @param {Element} element */
function kindOf(element) {
  return `${element.nodeName} ${element.getAttribute("id")}`;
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

/**
 * Patches, and finds the link that had the focus if it has moved or become another.
 * @param {Element} shown
 * @param {Element} fresh
 */
export function patchKeepingFocus(shown, fresh) {
  const target = document.activeElement?.getAttribute("href");
  patch(shown, fresh);
  if (!target || document.activeElement?.getAttribute("href") === target) return;
  [...shown.querySelectorAll("a")].find((link) => link.getAttribute("href") === target)?.focus({ preventScroll: true });
}
