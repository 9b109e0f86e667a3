// Keys for the safety review. The page works without them.

const form = document.getElementById("review");
const SCROLL_STEPS = { ArrowUp: -40, ArrowDown: 40, ArrowLeft: 0, ArrowRight: 0 };

// A click or a shortcut leaves the focus on a radio button, where an arrow would change the label.
// Arrows choose only for someone who went there with Tab.
let tabbed = false;
addEventListener("pointerdown", () => { tabbed = false; });

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter") return confirmLabel(event);
  if (event.key === "Tab") tabbed = true;
  // By place as well as by character: number pads and other layouts send other characters.
  const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toUpperCase();
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control) return scrollInstead(event);
  event.preventDefault();
  if (event.repeat) return;
  tabbed = false;
  control.focus({ preventScroll: true }); // so that a screen reader says what was chosen
  control.click();
});

function scrollInstead(event) {
  if (tabbed || !(event.key in SCROLL_STEPS) || !event.target.matches("[type=radio]")) return;
  event.preventDefault();
  scrollBy(0, SCROLL_STEPS[event.key]);
}

function confirmLabel(event) {
  // A key held down must not confirm responses that nobody read.
  if (event.repeat) return event.preventDefault();
  if (!form || event.target.closest("a, button, summary")) return;
  event.preventDefault();
  form.requestSubmit();
}
