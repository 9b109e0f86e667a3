// The page on which a rater compares two answers.

import { Choices } from "./choices.js";
import { byId } from "./display.js";
import { isTouched, startWork } from "./work.js";

startWork({
  Card: Choices,
  savesAtOnce: true,
  route: "preference",
  bodyOf: (scores) => scores,
  read: ({ pair, preference = null, ...rest }) => ({ ...rest, task: pair, scores: preference === null ? null : { preference } }),
  hint: isTouched ? "Which answer is better?" : "Which answer is better? Press a key from 1 to 5.",
  revisingHint: "Choose again, or leave it as saved.",
  savedText: (choices) => `Saved: ${choices.summary}`,
  showProgress({ done, left }) {
    byId("count").textContent = left ? `${done} done, at most ${left} left` : `${done} done`;
  },
});

for (const side of document.querySelectorAll(".side")) {
  side.querySelector(".skip").addEventListener("click", () => scrollBy(0, side.getBoundingClientRect().bottom - innerHeight / 2));
}
