// What buttons and keys do beyond HTML's own.

document.addEventListener("click", (event) => {
  const opened = event.target instanceof HTMLElement && document.getElementById(event.target.dataset.opens ?? "");
  if (opened instanceof HTMLDialogElement) opened.showModal();
});

/**
 * The bar that each arrow key leads to. The bars are too many to be stops of the Tab key.
 * @type {Record<string, (bar: Element) => Element | null | undefined>}
 */
const moves = {
  ArrowLeft: (bar) => bar.previousElementSibling,
  ArrowRight: (bar) => bar.nextElementSibling,
  ArrowUp: (bar) => bar.closest(".lane")?.previousElementSibling?.querySelector("a"),
  ArrowDown: (bar) => bar.closest(".lane")?.nextElementSibling?.querySelector("a"),
};

document.addEventListener("keydown", (event) => {
  const move = moves[event.key];
  const from = event.target;
  if (!move || event.altKey || event.metaKey || !(from instanceof Element) || !from.closest(".lanes")) return;
  event.preventDefault();
  const to = from.matches("a") ? move(from) : from.querySelector("a");
  if (to instanceof SVGElement) to.focus();
});
