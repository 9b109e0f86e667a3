// Keys that are meant to scroll must not work the button or the score that has the focus.

const LINES = { ArrowUp: -40, ArrowDown: 40 };

/**
 * After a click on a control, the next key goes to `text`, which must be able to take the focus.
 * A control that was reached with Tab keeps its keys, but for ↑ and ↓, which always scroll.
 * Returns a function to call when a shortcut, like a click, has left the focus on a control.
 */
export function keepScrollKeysFor(text) {
  let clicked = false;
  addEventListener("pointerdown", () => (clicked = true), { capture: true });
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Tab") clicked = false;
    if (key === "Shift") return; // it may be the start of Shift+Tab
    if (!target.matches("button, [type=radio]") || target.closest("dialog")) return;
    if (!clicked && !LINES[key]) return;
    text.focus({ preventScroll: true });
    if (!key.startsWith("Arrow")) return;
    event.preventDefault(); // a radio button would act on it even without the focus
    const scrolls = getComputedStyle(text).overflowY === "auto";
    (scrolls ? text : window).scrollBy(0, LINES[key] ?? 0);
  }, { capture: true });
  return () => (clicked = true);
}
