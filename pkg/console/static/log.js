// Adds to the log what the server sends of it.

// A reader who has scrolled away from the end keeps more lines, so as not to lose the place.
const linesAtEnd = 2000;
const linesAway = 20000;

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} markup The template "news" of logs.html. */
export function showLog(markup) {
  const log = part("log");
  const lines = part("log-lines");
  const news = new DOMParser().parseFromString(markup, "text/html").body.children[0];
  const [whole, unended] = news.children;
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 4;

  if (news.hasAttribute("data-anew")) {
    lines.replaceChildren();
    part("log-cut").hidden = !news.hasAttribute("data-cut");
  }
  lines.append(...whole.children);
  part("log-unended").replaceChildren(...unended.children);
  trim(lines, atEnd ? linesAtEnd : linesAway);

  part("log-empty").textContent = "There is no output.";
  part("log-empty").hidden = log.querySelector("samp") !== null;
  if (atEnd) log.scrollTop = log.scrollHeight;
}

/**
 * Drops the first lines, but not the heading of those that remain.
 * @param {Element} lines
 * @param {number} most
 */
function trim(lines, most) {
  let heading = null;
  for (const line of [...lines.children].slice(0, -most)) {
    heading = line.querySelector("p") ?? heading;
    line.remove();
    part("log-cut").hidden = false;
  }
  if (heading && !lines.children[0].querySelector("p")) lines.children[0].prepend(heading);
}
