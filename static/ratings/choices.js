// The five buttons of a pair. Choosing one saves it, so they are no radio buttons, which an arrow key would set.

export class Choices {
  #buttons;
  #onChange;

  constructor(container, onChange) {
    this.#buttons = [...container.querySelectorAll("button")];
    this.#onChange = onChange;
    for (const button of this.#buttons) {
      // The second half of a double click would judge the next pair unseen.
      button.addEventListener("click", ({ detail }) => detail > 1 || this.#choose(button));
    }
  }

  show(_pair, { preference }) {
    for (const button of this.#buttons) button.ariaPressed = Number(button.value) === preference;
  }

  get scores() {
    return this.#chosen ? { preference: Number(this.#chosen.value) } : {};
  }

  get summary() {
    return this.#chosen?.querySelector("span").innerText ?? "";
  }

  /** What is still to be done before saving, if anything. */
  findMissing() {
    return this.#chosen ? "" : "Choose with a key from 1 to 5.";
  }

  /** Take a digit. Returns what is wrong with it, if anything. */
  type(character) {
    const button = this.#buttons[Number(character) - 1];
    if (!button) return "The keys run from 1 to 5.";
    this.#choose(button);
  }

  get #chosen() {
    return this.#buttons.find((button) => button.ariaPressed === "true");
  }

  #choose(button) {
    this.show(null, { preference: Number(button.value) });
    this.#onChange();
  }
}
