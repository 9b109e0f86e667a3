// A rater's page, of tasks or of pairs. It moves on only when the server has confirmed the answer.

import { Api, Refusal } from "./api.js";
import { askForComment, forgetComment, showEarlierComments } from "./comment.js";
import { askWhy, forgetReason } from "./decline.js";
import { byId, isAsking, isCovered, isShutOut, labelSave, say, showAccess, showDoneAndNotices, showTask, uncover } from "./display.js";
import { listenToKeys } from "./keys.js";
import { recall, remember } from "./memory.js";

export const isTouched = matchMedia("(pointer: coarse)").matches;
const SECOND_PRESS_MS = 250;
const IDLE_CHECK_MS = 15000;

const form = byId("scoring");
const otherTabs = new BroadcastChannel("driftline:rating");
let task = null;
let previous = null; // the id of the task that Back leads to
let saved = null; // the scores on record, if the task on screen is finished; {} if it was declined
let busy = false;
let closed = false; // the server will take no scores for the task on screen

let kind, api, card;

/** `given` is what differs between tasks and pairs: see rate.js and pairs.js. */
export function startWork(given) {
  kind = given;
  api = new Api(form.dataset, kind.read, () => {
    const unsaved = task && isChanged() ? "Not saved yet. " : "";
    say(`${unsaved}The server does not answer. Trying again…`, "warn");
  });
  card = new kind.Card(byId("criteria"), onChange);
  listenToKeys(card, {
    isReady: () => task !== null && !busy,
    onEnter: () => (closed || !isCovered()) && save(),
    onEscape: () => saved && goOn(),
  });
  goOn();
}

function onChange() {
  if (closed) return;
  if (!saved) remember(task.id, card.scores);
  if (kind.savesAtOnce) return save();
  labelSave(isKept() ? "Keep and go on" : "Save and next");
  say(isChanged() && card.summary ? `Not saved yet: ${card.summary}` : kind.hint);
}

const recorded = ({ scores, declined_reason }) => (declined_reason ? {} : (scores ?? null));
const isChanged = () => Object.keys({ ...card.scores, ...saved }).some((name) => card.scores[name] !== saved?.[name]);
const isKept = () => saved !== null && !isChanged();

function present(reply) {
  ({ task, previous } = reply);
  saved = recorded(reply);
  closed = false;
  forgetReason();
  forgetComment();
  showTask(task);
  if (task) card.show(task, saved ?? recall(task.id) ?? {});
  labelSave(saved ? "Keep and go on" : "Save and next");
  byId("back").disabled = !previous;
  byId("revising").hidden = byId("leave").hidden = !saved;
}

function presentNext(reply, message = "") {
  present(reply);
  if (!task && form.dataset.lastPage) location.assign(form.dataset.lastPage); // a recruited rater's code
  showProgressAndNotices(reply);
  const unsent = task && kind.savesAtOnce && isChanged() && `Not saved yet: ${card.summary}. Choose again to save.`;
  say(message || unsent || (task && !isCovered() ? kind.hint : ""));
}

function showProgressAndNotices(reply) {
  kind.showProgress(reply.progress);
  showDoneAndNotices(reply);
}

function showRefusal(refusal, prefix = "") {
  showAccess(refusal);
  const remedy = task ? "Sign in, then try again here." : "Sign in to get new tasks.";
  say(prefix + (refusal.signedOut ? `You are signed out. ${remedy}` : refusal.message), "bad");
  if (refusal.signedOut) byId("sign-in").scrollIntoView({ block: "nearest" });
}

/** Run one exchange with the server, during which the page takes no input. */
async function exchange(work, ifRefused = "") {
  if (busy) return;
  busy = byId("criteria").inert = true;
  form.ariaBusy = "true";
  try {
    await work();
    showAccess();
  } catch (refusal) {
    showRefusal(refusal, ifRefused);
    if (ifRefused && [404, 409].includes(refusal.status)) {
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
  // Said again, since a second Enter would wipe the refusal before it is read.
  if (closed) return goOn("What you entered last was not saved: that task had closed.");
  if (isKept()) return goOn();
  const missing = card.findMissing();
  if (missing) return say(missing, "warn");
  // Where one key saves, a second press must not reach the next pair.
  const pause = new Promise((resolve) => setTimeout(resolve, kind.savesAtOnce ? SECOND_PRESS_MS : 0));
  finish(() => api.put(task.id, kind.route, kind.bodyOf(card.scores)).finally(() => pause), kind.savedText(card));
}

function decline(reason) {
  finish(() => api.put(task.id, "decline", { reason }), "Saved as “cannot rate”.");
}

function sendComment(text) {
  exchange(async () => {
    say("Sending…");
    await api.put(task.id, "comment", { comment: text });
    forgetComment();
    say("Your comment has gone to the study’s lead.");
  }, "Comment not sent. ");
}

async function comment() {
  if (busy) return;
  const asked = task;
  askForComment(sendComment);
  const reply = await api.peek(task.id);
  if (task === asked) showEarlierComments(reply?.comments ?? []);
}

function goBack() {
  if (busy) return;
  if (saved && isChanged() && !closed) {
    return say("Not saved yet. Save this change first, or choose “Leave as saved”.", "warn");
  }
  exchange(async () => {
    const reply = await api.task(previous);
    present(reply);
    const reason = reply.declined_reason;
    say(reason ? `You could not rate this one: ${reason}` : kind.revisingHint);
  });
}

/** An idle page follows the other kind of work, unless something here can still be revised. */
function waitOrMove(reply) {
  const { otherWork } = form.dataset;
  if (!reply.previous && reply.notices.some(({ url }) => url === otherWork)) location.assign(otherWork);
  showProgressAndNotices(reply);
}

/** Notice new work, or a task that was finished in another tab or on another device. */
async function catchUp() {
  if (busy || saved || document.hidden) return;
  const asked = task;
  const reply = await api.peek(task?.id);
  if (!reply || busy || task !== asked) return;
  if (reply instanceof Refusal) {
    if ((reply.signedOut || reply.revoked) && !isShutOut()) showRefusal(reply);
    return;
  }
  if (isShutOut()) say(task ? "You are signed in again. Go on where you stopped." : "");
  showAccess();
  if (!task) return reply.task ? presentNext(reply) : waitOrMove(reply);
  if (!recorded(reply)) return;
  const typedHere = isChanged() || isAsking();
  saved = recorded(reply);
  byId("leave").hidden = false;
  if (!typedHere) return goOn("That task was finished in another tab or on another device.");
  say("This task was finished elsewhere. Save to replace that, or choose “Leave as saved”.", "warn");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  save();
});
byId("back").addEventListener("click", goBack);
byId("decline").addEventListener("click", () => busy || askWhy(decline));
byId("comment").addEventListener("click", comment);
byId("leave").addEventListener("click", () => goOn());
byId("uncover").addEventListener("click", ({ detail }) => {
  if (detail > 1) return; // the second half of a double click on Save
  uncover();
  if (!saved) say(kind.hint);
});
addEventListener("beforeunload", (event) => {
  if (task && (busy || (saved && isChanged()))) event.preventDefault();
});
otherTabs.addEventListener("message", catchUp);
document.addEventListener("visibilitychange", catchUp);
setInterval(() => task || catchUp(), IDLE_CHECK_MS);
