// A failure's replay is made when it is first unfolded, from the one copy of the replay page.
"use strict";

const shell = JSON.parse(document.getElementById("shell").textContent);

function frameReplays(failure) {
  for (const story of failure.querySelectorAll("script")) {
    const frame = document.createElement("iframe");
    frame.title = `${story.previousElementSibling.textContent}: ${failure.id}`;
    frame.srcdoc = shell.page.replace(shell.slot, () => story.textContent);
    story.replaceWith(frame);
  }
}

function unfold(address) {
  const failure = document.getElementById(address.slice(1));
  if (failure?.matches(".failure")) {
    failure.open = true;
    frameReplays(failure);
    failure.scrollIntoView();
  }
}

for (const failure of document.querySelectorAll(".failure")) {
  failure.addEventListener("toggle", () => frameReplays(failure));
}
for (const link of document.querySelectorAll("#grid a")) {
  link.addEventListener("click", () => unfold(link.hash));
}
window.addEventListener("hashchange", () => unfold(location.hash));
unfold(location.hash);
