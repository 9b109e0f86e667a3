// The dialog that asks why a task cannot be rated.

import { byId } from "./display.js";

const dialog = byId("declining");
const form = dialog.querySelector("form");

/** The reason stays in the form until forgetReason(), so a refused save does not lose it. */
export function askWhy(onReason) {
  form.onsubmit = (event) => {
    const reason = [form.elements.kind.value, form.elements.words.value.trim()].filter(Boolean);
    if (reason.length) return onReason(reason.join(": "));
    event.preventDefault();
    byId("no-reason").hidden = false;
    form.elements.words.focus();
  };
  byId("no-reason").hidden = true;
  dialog.showModal();
}

export function forgetReason() {
  dialog.close();
  form.reset();
}

// Words typed at once belong in the box. Left on the list, their first space would pick a reason.
form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (/^\S$/u.test(key) && !ctrlKey && !metaKey) form.elements.words.focus();
});
byId("keep-rating").addEventListener("click", () => dialog.close());
