"use strict";

// A framed replay says how tall it is, for a page read from a file may not look into a frame.
window.addEventListener("message", ({ source, data }) => {
  for (const frame of document.querySelectorAll("iframe.replay")) {
    if (frame.contentWindow === source) frame.style.height = `${Number(data.replayHeight) + 1}px`;
  }
});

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
