// The keyboard of a rater's page.

import { byId, isAsking, isCovered, say } from "./display.js";
import { keepScrollKeysFor } from "./scroll-keys.js";

// The content notice has a key of its own, since Enter is often pressed twice to save.
const BUTTONS = { b: "back", c: "decline", m: "comment", r: "raw", h: "rubric", s: "uncover" };

export function listenToKeys(scorecard, { isReady, onEnter, onEscape }) {
  function actionFor({ key, code }) {
    const target = document.activeElement;
    if (key === "Enter" && !target.closest("a, button, summary")) return onEnter;
    if (key === "Escape") return onEscape;
    if (isCovered()) return null;
    // By the key's place first, for a number pad without Num Lock and layouts such as AZERTY.
    const character = code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? key.match(/^[\d-]$/)?.[0];
    if (character) return () => typeScore(character);
    if (!scorecard.step) return null; // a pair has one answer, and so no cursor
    if (key === "Backspace" || code === "NumpadDecimal") return () => scorecard.erase();
    if (key === " " && scorecard.isMidNumber) return () => scorecard.step(1);
    if (target.matches("input")) return null;
    return { ArrowLeft: () => scorecard.step(-1), ArrowRight: () => scorecard.step(1) }[key];
  }

  function typeScore(character) {
    // A button that has the focus would take the Enter that follows.
    byId("answered").focus({ preventScroll: true });
    const problem = scorecard.type(character);
    if (problem) say(problem, "warn");
  }

  keepScrollKeysFor(byId("answered"));
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isAsking()) return;
    // On a layout without Latin letters, by the key's place.
    const letter = /^\P{ASCII}$/u.test(event.key) ? event.code.replace("Key", "") : event.key;
    const button = byId(BUTTONS[letter.toLowerCase()]);
    const action = button ? () => button.closest("[hidden]") || button.click() : actionFor(event);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat && (button || isReady())) action();
  });
}
