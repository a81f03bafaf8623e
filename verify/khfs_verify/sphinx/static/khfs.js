"use strict";

{
  const folds = () => [...document.querySelectorAll("details")];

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

  // The entry in the history has the open folds, so that Back finds the page as it was left.
  function rememberFolds() {
    const open = folds().flatMap((fold, index) => (fold.open ? [index] : []));
    history.replaceState({ ...history.state, open }, "");
  }
  let isDue = false; // many folds may toggle at once, and browsers limit changes to the history
  window.addEventListener("toggle", () => {
    if (!isDue) setTimeout(() => ((isDue = false), rememberFolds()));
    isDue = true;
  }, true);
  window.addEventListener("hashchange", rememberFolds);
  window.addEventListener("DOMContentLoaded", () => {
    const open = history.state?.open;
    if (open) folds().forEach((fold, index) => (fold.open = open.includes(index)));
    else unfoldTarget();
  });

  // A keyboard can scroll a wide block or table only if it can take the focus.
  function makeScrollable(within) {
    for (const box of within.querySelectorAll("pre, .table-wrapper")) {
      if (!box.closest("details:not([open])") && box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  }
  window.addEventListener("load", () => makeScrollable(document));
  window.addEventListener("toggle", ({ target }) => makeScrollable(target), true);
}
