// The meeting page. The server holds all state but a half-typed note, which the browser keeps.

import { recall, remember } from "../memory.js";
import { keepScrollKeysFor } from "../scroll-keys.js";
import { Connection } from "./connection.js";
import { byId, showAlert, showHeading, showRubric, showScores, showTexts } from "./display.js";

const connection = new Connection(byId("discussion").dataset.csrf, show, (text) => showAlert("connection", text));
const noteKey = (item) => `note:${item.id}`;
let state = null;
let warned = false;
let dictated = null; // the facilitator's own choice, where no rater can sign in
let queue = Promise.resolve();

const dictating = ({ item }) => !item.obstacle && item.voices.every(({ backs }) => backs === null);
const choosing = (seen) => !seen.item.outcome && (seen.proposing || dictating(seen));

function agreedScore() {
  if (state.item.obstacle) return null;
  return state.item.voices.find(({ backs }) => backs !== null)?.backs ?? dictated;
}

function show(next) {
  const before = state?.item;
  const { item } = (state = next);
  showHeading(state);
  if (item?.id !== before?.id) {
    showAlert("message", "");
    // Keys meant for a note must not turn into shortcuts.
    if (document.activeElement !== byId("note")) byId("heading").focus();
    scrollTo(0, 0);
  }
  if (!item) return;
  if (item.id !== before?.id) {
    dictated = null;
    showTexts(item.shown, warned);
    byId("note").value = recall(noteKey(item)) ?? "";
  }
  if (item.id !== before?.id || item.outcome) showRubric(state, choosing(state));
  byId("discussion").dataset.item = item.id;
  showScores(state, item.voices.find(({ you }) => you)?.backs ?? dictated, agreedScore());
}

// One at a time, so that two quick choices reach the server in the order they were made.
function act(action, fields = {}) {
  const body = { item: state.item.id, ...fields };
  queue = queue.then(async () => {
    const problem = await connection.act(action, body);
    showAlert("message", problem);
    return !problem;
  });
  return queue;
}

function choose(score) {
  if (state.proposing) return act("propose", { score });
  dictated = score;
  show(state);
}

function press(key) {
  const control = { p: "previous", n: "next", r: "raw" }[key];
  const levels = [...byId("levels").querySelectorAll("button")];
  // On a scale that goes past 9, the first digit of a score would pass for a proposal.
  const typed = levels.every(({ value }) => value.length === 1) && levels.find(({ value }) => value === key);
  const button = control ? byId(control) : typed;
  if (button && button.offsetParent) button.click();
}

// The second click of a double click would land on the next item.
function onClick(id, handler) {
  byId(id).addEventListener("click", (event) => event.detail > 1 || handler(event));
}

onClick("levels", ({ target }) => target.closest("button") && choose(Number(target.closest("button").value)));
onClick("previous", () => act("move", { place: state.item.place - 1 }));
onClick("next", () => act("move", { place: state.item.place + 1 }));
onClick("clear", () => act("clear"));
onClick("adjourn", () => confirm("Adjourn for everyone? What is agreed is kept, and a lead can resume.") && act("adjourn"));
onClick("reveal", () => {
  warned = true;
  showTexts(state.item.shown, warned);
  byId("heading").focus();
});
byId("raw").addEventListener("click", () => {
  byId("raw").ariaPressed = String(byId("raw").ariaPressed !== "true");
  showTexts(state.item.shown, warned);
});
byId("note").addEventListener("input", () => remember(noteKey(state.item), byId("note").value || null));
byId("recording").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { item } = state;
  byId("heading").focus({ preventScroll: true });
  if (await act("record", { score: agreedScore(), note: byId("note").value })) remember(noteKey(item), null);
});
document.addEventListener("keydown", (event) => {
  if (!state?.item || event.repeat || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key === "Enter" && !byId("recording").hidden) byId("record").click();
  } else if (event.target !== byId("note")) {
    press(event.code.match(/^Numpad(\d)$/)?.[1] ?? event.key.toLowerCase());
  }
});

keepScrollKeysFor(byId("heading"));
connection.listen();
