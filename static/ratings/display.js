// Everything on the page but the scorecard or the choices.

import { recall, remember } from "./memory.js";
import { readable } from "./scorecard.js";

export const byId = (id) => document.getElementById(id);
export const isCovered = () => !byId("content-notice").hidden;
export const isShutOut = () => byId("more-to-come").hidden;
export const isAsking = () => Boolean(document.querySelector("dialog[open]"));
const SHORT_PROMPT = 250;
const LONG_PROMPT = 700;
const LONGEST_ANNOUNCED = 300;
let task = null;
let warned = false; // the rater has passed the content notice since loading the page

export function showTask(next) {
  task = next;
  if (task) fillTexts();
  layOut(Boolean(task?.sensitive) && (!warned || byId("always-warn").checked));
}

export function uncover() {
  warned = true;
  layOut(false);
}

function layOut(covered) {
  for (const part of document.querySelectorAll("[data-with-task]")) part.hidden = !task || covered;
  if (!byId("save").matches("[data-with-task]")) byId("save").hidden = true; // pairs need it only to go on
  byId("content-notice").hidden = !covered;
  byId("decline").hidden = byId("comment").hidden = !task;
  byId("finished").hidden = Boolean(task);
  byId("asked").scrollTop = byId("answered").scrollTop = 0;
  requestAnimationFrame(showLastTurn); // by then the rubric has taken its share of the window
  byId(covered ? "content-notice" : task ? "answered" : "finished").focus({ preventScroll: true });
  scrollTo(0, 0);
  // The focus often stays where it was, and then a screen reader would not notice the new task.
  const prompt = task && !covered && byId("prompt").innerText.slice(0, LONGEST_ANNOUNCED);
  byId("announcer").textContent = prompt ? `Prompt: ${prompt}` : "";
}

/** The response answers a conversation's last turn, which a long one would leave out of view. */
function showLastTurn() {
  const turn = byId("prompt").querySelector(".turn:last-child")?.getBoundingClientRect();
  if (!turn) return;
  const pane = byId("asked").getBoundingClientRect();
  byId("asked").scrollTop += Math.min(turn.bottom - pane.bottom, turn.top - pane.top);
}

function fillTexts() {
  byId("texts").dataset.task = task.id;
  // By the prompt alone, so that the layout treats every model's response alike.
  const isConversation = task.html.prompt.startsWith('<div class="transcript">');
  byId("texts").classList.toggle("long-prompt", isConversation || task.prompt.length > LONG_PROMPT);
  byId("texts").classList.toggle("short-prompt", !isConversation && (task.prompt + task.reference).length < SHORT_PROMPT);
  byId("domain").textContent = readable(task.domain);
  byId("domain").hidden = !task.domain;
  byId("reference-part").hidden = !task.reference;
  byId("no-reference").hidden = Boolean(task.reference);
  for (const note of document.querySelectorAll("[data-if-empty]")) note.hidden = /[^\s\p{Cf}]/u.test(task[note.dataset.ifEmpty]);
  for (const part of Object.keys(task.html)) {
    byId(part).innerHTML = task.html[part]; // sanitised by the server
    byId(`${part}-raw`).textContent = task[part];
  }
}

export function showDoneAndNotices({ progress: { done, left }, notices }) {
  byId("tally").hidden = done + left === 0;
  if (!notices) return;
  const idle = done ? "All done. Thank you." : "There is nothing to rate.";
  byId("finished-heading").textContent = notices.length ? "No task is left for now." : idle;
  showNotices(notices);
}

function showNotices(notices) {
  const list = byId("notices");
  const shown = JSON.stringify([notices, !task]);
  if (list.dataset.shown === shown) return; // or every check would be read out again
  list.dataset.shown = shown;
  list.replaceChildren(...notices.map(({ text, url }) => {
    const line = document.createElement("p");
    line.append(url ? Object.assign(document.createElement("a"), { href: url, textContent: text }) : text);
    return line;
  }));
  byId(task ? "asides" : "awaiting").append(list);
}

export function say(text, tone = "") {
  Object.assign(byId("message"), { textContent: text, className: tone && `notice ${tone}` });
  if (tone) byId("message").scrollIntoView({ block: "nearest" }); // on a phone it may be off screen
}

/** Say whether the server still knows this rater. Without a refusal, it does. */
export function showAccess({ signedOut = false, revoked = false } = {}) {
  byId("sign-in").hidden = !signedOut;
  byId("more-to-come").hidden = byId("notices").hidden = signedOut || revoked;
  if (signedOut) byId("finished-heading").textContent = "You are signed out.";
  if (revoked) byId("finished-heading").textContent = "Your access has ended.";
}

export function labelSave(label) {
  byId("save").firstChild.textContent = `${label} `;
}

/** A button that stays pressed, also on the next visit. */
function rememberedSwitch(id, atFirst, apply) {
  if (!byId(id)) return;
  const set = (on) => {
    byId(id).ariaPressed = on;
    apply(on);
  };
  set(recall(id) ?? atFirst);
  byId(id).addEventListener("click", () => {
    const on = byId(id).ariaPressed !== "true";
    set(on);
    remember(id, on);
  });
}

rememberedSwitch("raw", false, (on) => byId("texts").classList.toggle("with-raw", on));
rememberedSwitch("rubric", matchMedia("(min-width: 56rem)").matches, (on) => {
  byId("scoring").classList.toggle("compact", !on);
});
byId("always-warn").checked = recall("always-warn") ?? false;
byId("always-warn").addEventListener("change", ({ target }) => remember("always-warn", target.checked));
