// The rating page. It moves on only when the server has confirmed the scores.

import { Api } from "./api.js";
import { askWhy, forgetReason } from "./decline.js";
import { byId, isCovered, labelSave, say, showProgressAndNotices, showTask, uncover } from "./display.js";
import { listenToKeys } from "./keys.js";
import { recall, remember } from "./memory.js";
import { readable, Scorecard } from "./scorecard.js";

const HINT = matchMedia("(pointer: coarse)").matches
  ? "Choose a score for each criterion."
  : "Type a score for each criterion, then press Enter.";
const IDLE_CHECK_MS = 15000;

const form = byId("scoring");
const otherTabs = new BroadcastChannel("driftline:rating");
let task = null;
let previous = null; // the id of the task that Back leads to
let saved = null; // the scores on record, if the task on screen is finished; {} if it was declined
let busy = false;
let closed = false; // the server will take no scores for the task on screen

const api = new Api(form.dataset, () => {
  const unsaved = task && isChanged() ? "Not saved yet. " : "";
  say(`${unsaved}The server does not answer. Trying again…`, "warn");
});
const scorecard = new Scorecard(byId("criteria"), () => {
  if (closed) return;
  if (!saved) remember(task.id, scorecard.scores);
  labelSave(isKept() ? "Keep and go on" : "Save and next");
  const scores = Object.entries(scorecard.scores).map(([name, score]) => `${readable(name)} ${score}`);
  say(isChanged() && scores.length ? `Not saved yet: ${scores.join(", ")}` : HINT);
});

const recorded = ({ scores, declined_reason }) => (declined_reason ? {} : (scores ?? null));
const isChanged = () => task.criteria.some(({ name }) => scorecard.scores[name] !== saved?.[name]);
const isKept = () => saved !== null && !isChanged();

function present(reply) {
  ({ task, previous } = reply);
  saved = recorded(reply);
  closed = false;
  forgetReason();
  showTask(task);
  if (task) scorecard.show(task.criteria, saved ?? recall(task.id) ?? {});
  labelSave(saved ? "Keep and go on" : "Save and next");
  byId("back").disabled = !previous;
  byId("revising").hidden = !saved;
  byId("sign-in").hidden = true;
}

function presentNext(reply, message = "") {
  present(reply);
  showProgressAndNotices(reply);
  say(message || (task && !isCovered() ? HINT : ""));
}

/** Run one exchange with the server, during which the page takes no input. */
async function exchange(work, ifRefused = "") {
  if (busy) return;
  busy = byId("criteria").inert = true;
  form.ariaBusy = "true";
  try {
    await work();
  } catch ({ status, message }) {
    const signedOut = status === 401 || status === 403;
    byId("sign-in").hidden = !signedOut;
    say(ifRefused + (signedOut ? "You are signed out. Sign in, then try again here." : message), "bad");
    if (signedOut) byId("sign-in").scrollIntoView({ block: "nearest" });
    if (ifRefused && (status === 404 || status === 409)) {
      closed = true;
      labelSave("Go on");
      byId("save").hidden = false; // also behind the content notice
    }
  } finally {
    busy = byId("criteria").inert = false;
    form.ariaBusy = "false";
  }
}

const goOn = (message) => exchange(async () => presentNext(await api.next(), message));

function finish(request, message) {
  exchange(async () => {
    say("Saving…");
    const reply = await request();
    remember(task.id, null);
    otherTabs.postMessage("saved");
    // While tasks are left, the reply to a save leaves the notices out, unless they changed.
    presentNext(reply.task && !reply.notices.length ? { ...reply, notices: null } : reply, message);
  }, "Not saved. ");
}

function save() {
  if (busy || !task) return;
  if (closed || isKept()) return goOn();
  const missing = scorecard.findMissing();
  if (missing) return say(`Give a score for ${readable(missing)}.`, "warn");
  const { scores } = scorecard;
  finish(() => api.rate(task.id, scores), `Saved ${Object.values(scores).join(" · ")}`);
}

function decline(reason) {
  finish(() => api.decline(task.id, reason), "Saved as “cannot rate”.");
}

function goBack() {
  if (busy) return;
  if (saved && isChanged() && !closed) {
    return say("Not saved yet. Save this change first, or drop it with Escape.", "warn");
  }
  exchange(async () => {
    const reply = await api.task(previous);
    present(reply);
    const reason = reply.declined_reason;
    say(reason ? `You could not rate this one: ${reason}` : "Change these scores, or keep them.");
  });
}

/** Notice new work, or a task that was finished in another tab or on another device. */
async function catchUp() {
  if (busy || saved || document.hidden) return;
  const asked = task;
  const reply = await api.peek(task?.id);
  if (!reply || busy || task !== asked) return;
  if (!task) return reply.task ? presentNext(reply) : showProgressAndNotices(reply);
  if (!recorded(reply)) return;
  const typedHere = isChanged() || byId("declining").open;
  saved = recorded(reply);
  if (!typedHere) return goOn("That task was finished in another tab or on another device.");
  say("This task was finished elsewhere. Save to replace that, or press Escape to keep it.", "warn");
}

listenToKeys(scorecard, {
  isReady: () => task !== null && !busy,
  onEnter: () => (isCovered() && !closed ? byId("uncover").click() : save()),
  onEscape: () => saved && goOn(),
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  save();
});
byId("back").addEventListener("click", goBack);
byId("decline").addEventListener("click", () => busy || askWhy(decline));
byId("uncover").addEventListener("click", () => {
  uncover();
  if (!saved) say(HINT);
});
addEventListener("beforeunload", (event) => {
  if (task && (busy || (saved && isChanged()))) event.preventDefault();
});
otherTabs.addEventListener("message", catchUp);
document.addEventListener("visibilitychange", catchUp);
setInterval(() => task || catchUp(), IDLE_CHECK_MS);

goOn();
