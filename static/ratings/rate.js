// The page on which a rater scores responses against a rubric.

import { byId } from "./display.js";
import { Scorecard } from "./scorecard.js";
import { isTouched, startWork } from "./work.js";

function timeLeft(seconds) {
  const minutes = Math.max(1, Math.ceil(seconds / 60));
  if (minutes < 60) return `about ${minutes} min left`;
  return `about ${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
}

startWork({
  Card: Scorecard,
  route: "rating",
  bodyOf: (scores) => ({ scores }),
  read: (reply) => reply,
  hint: isTouched ? "Choose a score for each criterion." : "Type a score for each criterion, then press Enter.",
  revisingHint: "Change these scores, or keep them.",
  savedText: ({ scores }) => `Saved ${Object.values(scores).join(" · ")}`,
  showProgress({ done, left, seconds_left: seconds }) {
    Object.assign(byId("progress"), { max: done + left || 1, value: done });
    byId("count").textContent = `${done} of ${done + left} done`; // rated or declined
    byId("time-left").textContent = left && seconds !== null ? timeLeft(seconds) : "";
  },
});
