// Keys for the safety review. The page works without them.

import { keepScrollKeysFor } from "./scroll-keys.js";

const form = document.getElementById("review");
const usedShortcut = form && keepScrollKeysFor(document.getElementById("heading"));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter") return confirmLabel(event);
  // By place as well as by character: number pads and other layouts send other characters.
  const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toUpperCase();
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return;
  usedShortcut?.();
  control.focus({ preventScroll: true }); // so that a screen reader says what was chosen
  control.click();
});

function confirmLabel(event) {
  // A key held down must not confirm responses that nobody read.
  if (event.repeat) return event.preventDefault();
  if (!form || event.target.closest("a, button, summary")) return;
  event.preventDefault();
  form.requestSubmit();
}
