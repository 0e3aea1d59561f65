// Keeps the key of this browser's session in the origin's storage, which no other port can read.
// The address bar shows a page without it, so a link can be shared. Such a link, like a reload,
// gives the sign-in form, from which this goes on to the same page under the key.
// It is no module, so that it runs before anything is drawn.
{
  const { key = "", page = "", admitted } = document.currentScript?.dataset ?? {};
  const known = localStorage.getItem("key");
  const scrolled = `scrolled ${page}`;
  history.replaceState(null, "", `/ui/${page}${location.hash}`);

  if (admitted !== undefined) {
    localStorage.setItem("key", key);
    // The browser takes that detour for a new visit, and would start at the top.
    const returning = sessionStorage.getItem("returning");
    sessionStorage.removeItem("returning");
    if (returning) addEventListener("load", () => scrollTo(0, Number(returning)));
    addEventListener("pagehide", () => sessionStorage.setItem(scrolled, String(scrollY)));
  } else if (known && known !== key) {
    sessionStorage.setItem("returning", sessionStorage.getItem(scrolled) ?? "");
    location.replace(`/ui/k/${known}/${page}${location.hash}`);
  } else {
    localStorage.removeItem("key");
  }
}
