// The dialog in which a rater comments on a task.

import { byId } from "./display.js";

const dialog = byId("commenting");
const form = dialog.querySelector("form");
const box = form.elements.comment;

/** The text stays in the form until forgetComment(), so a refused save does not lose it. */
export function askForComment(onComment) {
  form.onsubmit = () => box.value.trim() && onComment(box.value.trim());
  dialog.showModal();
}

export function showEarlierComments(comments) {
  const lines = comments.map((textContent) => Object.assign(document.createElement("li"), { textContent, dir: "auto" }));
  byId("earlier-comments").replaceChildren(...lines);
  byId("earlier").hidden = !lines.length;
}

export function forgetComment() {
  dialog.close();
  form.reset();
  showEarlierComments([]);
}

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
byId("no-comment").addEventListener("click", () => dialog.close());
