// Drawing the meeting's state. What a participant is using (focus, a selection, a note) is left alone.

export const byId = (id) => document.getElementById(id);
const readable = (name) => name.replaceAll("_", " ");

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text, ...properties });
}

// Rewriting a live region with the same words would make a screen reader say them again.
function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function showAlert(id, text) {
  write(id, text);
  byId(id).hidden = !text;
}

export function showHeading({ item, agreed, facilitating }) {
  const done = agreed.filter((score) => score !== null).length;
  const unfinished = done < agreed.length;
  const ended = unfinished ? "The meeting is adjourned" : "The meeting is over";
  write("heading", item ? `Item ${item.place} of ${agreed.length}` : ended);
  const before = item && agreed[item.place - 2];
  const last = typeof before === "number" ? ` Item ${item.place - 1} was agreed at ${before}.` : "";
  write("tally", item ? `${done} agreed, ${agreed.length - done} to go.${last}` : "");
  write("ending", `The panel agreed a score for ${done} of ${agreed.length} items. Thank you.`);
  byId("ended").hidden = Boolean(item);
  byId("discussion").hidden = !item;
  byId("steps").hidden = !(item && facilitating);
  byId("previous").disabled = item?.place === 1;
  byId("next").disabled = item?.place === agreed.length;
}

export function showTexts(shown, warned) {
  const covered = shown.sensitive && !warned;
  byId("warning").hidden = !covered;
  byId("texts").hidden = covered;
  write("domain", readable(shown.domain));
  byId("domain").hidden = !shown.domain;
  byId("reference-part").hidden = !shown.reference;
  byId("empty").hidden = shown.response.trim() !== "";
  const raw = byId("raw").ariaPressed === "true";
  for (const part of ["prompt", "response", "reference"]) {
    byId(part).classList.toggle("raw", raw);
    if (raw) byId(part).textContent = shown[part];
    else byId(part).innerHTML = shown.html[part]; // sanitised by the server
  }
}

export function showRubric({ item, criterion }, choosing) {
  const { question, levels } = item.shown.criteria.find(({ name }) => name === criterion);
  write("criterion", readable(criterion));
  write("question", question);
  byId("levels").classList.toggle("described", levels.some((level) => level.description));
  byId("levels").replaceChildren(
    ...levels.map(({ score, description }) => {
      const level = choosing ? element("button", "", { type: "button", value: score }) : element("div", "");
      level.append(element("b", score), " ", element("span", description));
      return level;
    }),
  );
}

// `mine` is the score that this participant has chosen, and `agreed` the one that can be recorded.
export function showScores({ item, facilitating, proposing }, mine, agreed) {
  const fill = (id, cell) => byId(id).replaceChildren(byId(id).firstElementChild, ...item.voices.map(cell));
  fill("pseudonyms", ({ pseudonym, you }) => element("th", you ? `${pseudonym} (you)` : pseudonym, { scope: "col" }));
  fill("rated", ({ rated }) => element("td", rated ?? "–"));
  fill("backs", ({ backs }) => element("td", backs ?? "–"));
  for (const level of byId("levels").querySelectorAll("button")) level.ariaPressed = String(Number(level.value) === mine);
  write("hint", proposing && !item.outcome ? "Choose or type the score that you propose or agree with." : "");
  write("consensus-status", consensusStatus(item, facilitating, agreed));
  byId("recording").hidden = !facilitating || Boolean(item.outcome);
  byId("record").disabled = agreed === null;
  byId("record").firstElementChild.textContent = agreed === null ? "Record consensus" : `Record ${agreed} and go on`;
  byId("clear").disabled = item.voices.every(({ backs }) => backs === null);
}

function consensusStatus({ outcome, obstacle, voices }, facilitating, agreed) {
  if (outcome) return `Agreed: ${outcome.score}. ${outcome.note}`;
  if (obstacle) return obstacle;
  const backers = voices.filter(({ backs }) => backs !== null).map(({ pseudonym }) => pseudonym);
  if (!backers.length) return "No rater of this study can sign in. Choose the score that they agreed on.";
  const next = facilitating ? "Add a note and record it." : "The facilitator can now record it.";
  return `${agreed} is backed by ${new Intl.ListFormat("en").format(backers)}. ${next}`;
}
