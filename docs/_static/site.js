"use strict";

// Not every browser unfolds the section that a link points into.
function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const section = target?.closest("details");
  if (section) {
    section.open = true;
    target.scrollIntoView();
  }
}
window.addEventListener("hashchange", unfoldTarget);
window.addEventListener("DOMContentLoaded", unfoldTarget);

// A keyboard can scroll a wide block or table only if it can take the focus.
function makeScrollable(within) {
  for (const box of within.querySelectorAll("pre, .table-wrapper")) {
    if (!box.closest("details:not([open])") && box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
}
window.addEventListener("load", () => makeScrollable(document));
window.addEventListener("toggle", ({ target }) => makeScrollable(target), true);

// The theme leaves these without the names and levels that a screen reader needs.
window.addEventListener("DOMContentLoaded", () => {
  for (const caption of document.querySelectorAll(".caption[role=heading]")) caption.setAttribute("aria-level", 2);
  document.querySelector(".sidebar-drawer").setAttribute("aria-label", "Pages");
  document.querySelector(".toc-drawer")?.setAttribute("aria-label", "On this page");
});
