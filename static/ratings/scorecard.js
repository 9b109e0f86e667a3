// The rubric as rows of radio buttons, with a cursor that typed digits move along.

export const readable = (name) => name.replaceAll("_", " ").replace(/\bqa\b/, "QA");
const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export class Scorecard {
  #rows = [];
  #cursor = 0;
  #typed = ""; // the start of a score that may have more characters, such as the 1 of 10

  constructor(container, onChange) {
    this.container = container;
    this.onChange = onChange;
  }

  show({ criteria }, scores) {
    this.#rows = criteria.map((criterion, index) => this.#build(criterion, index));
    this.container.replaceChildren(...this.#rows.map((row) => row.element));
    for (const row of this.#rows) this.#set(row, String(scores[row.name]));
    this.#moveTo(Math.max(0, this.#firstUnscored()));
  }

  get scores() {
    const chosen = this.#rows.map(({ name, inputs }) => [name, inputs.find((i) => i.checked)]);
    return Object.fromEntries(
      chosen.filter(([, input]) => input).map(([name, input]) => [name, Number(input.value)]),
    );
  }

  get summary() {
    return Object.entries(this.scores).map(([name, score]) => `${readable(name)} ${score}`).join(", ");
  }

  /** Point at the first criterion without a score and ask for it, if there is one. */
  findMissing() {
    const index = this.#firstUnscored();
    if (index < 0) return "";
    this.#moveTo(index);
    return `Give a score for ${readable(this.#rows[index].name)}.`;
  }

  /** Take a digit or a minus sign. Returns what is wrong with it, if anything. */
  type(character) {
    const row = this.#rows[this.#cursor];
    if (!row) return "Every criterion has a score. Enter saves, and Backspace takes one back.";
    const typed = this.#typed + character;
    const fitting = row.inputs.filter((input) => input.value.startsWith(typed));
    if (!fitting.length && this.#typed && this.#typed !== "-") {
      this.step(1);
      return this.type(character);
    }
    if (!fitting.length) return `Scores run from ${row.inputs[0].value} to ${row.inputs.at(-1).value}.`;
    this.#set(row, typed);
    this.#typed = typed;
    if (fitting.every((input) => input.value === typed)) this.#moveTo(this.#cursor + 1);
    this.onChange();
  }

  erase() {
    this.#moveTo(this.#typed ? this.#cursor : Math.max(0, this.#cursor - 1));
    this.#set(this.#rows[this.#cursor], "");
    this.onChange();
  }

  step(distance) {
    this.#moveTo(Math.min(this.#rows.length, Math.max(0, this.#cursor + distance)));
  }

  get isMidNumber() {
    return this.#typed !== "";
  }

  #firstUnscored() {
    return this.#rows.findIndex((row) => !row.inputs.some((input) => input.checked));
  }

  #moveTo(index) {
    this.#cursor = index;
    this.#typed = "";
    this.#rows.forEach((row, at) => row.element.classList.toggle("current", at === index));
    if (this.container.scrollHeight > this.container.clientHeight) {
      this.#rows[index]?.element.scrollIntoView({ block: "nearest" });
    }
  }

  #set(row, value) {
    for (const input of row.inputs) input.checked = input.value === value;
    const level = row.levels.find(({ score }) => String(score) === value);
    row.element.querySelector(".chosen").textContent = level?.description ?? "";
  }

  #build({ name, question, levels }, index) {
    const element = copyOf("criterion");
    const about = element.querySelector(".about");
    about.id = `criterion-${index}`;
    about.firstElementChild.textContent = readable(name);
    about.lastElementChild.textContent = question;
    element.setAttribute("aria-labelledby", about.id);
    element.classList.toggle("described", levels.some((level) => level.description));
    const inputs = levels.map(({ score, description }) => {
      const label = copyOf("level");
      const [input, number, words] = label.children;
      Object.assign(input, { name: about.id, value: score });
      number.textContent = score;
      words.textContent = description;
      element.querySelector(".levels").append(label);
      return input;
    });
    const row = { name, levels, inputs, element };
    element.addEventListener("change", ({ target }) => {
      this.#set(row, target.value);
      this.#moveTo(index + 1);
      this.onChange();
    });
    return row;
  }
}
