// The label and buttons over one veiled image.

const ROOMY = { width: 250, height: 120 };
const TITLE_WIDTH = 104;

class Chip {
  node = createElement("div");
  #title = this.node.appendChild(createElement("div", "title"));
  #detail = this.node.appendChild(createElement("div", "detail"));
  #buttons = this.node.appendChild(createElement("div", "actions"));
  /** @type {Action[]} */
  #actions = [];
  #content = "";

  constructor() {
    this.node.role = "group";
    this.node.tabIndex = -1;
  }

  /**
   * @param {Picture} picture
   * @param {Placement} placement
   * @param {{x: number, y: number}} origin Where the controls' own corner is in the viewport.
   */
  show(picture, { x, y, box, corner }, origin) {
    const revealed = picture.state === "revealed";
    const compact = !revealed && (corner || box.width < ROOMY.width || box.height < ROOMY.height);
    const classes = { chip: true, [picture.state]: true, corner, compact, tiny: box.width < TITLE_WIDTH };
    this.node.className = Object.keys(classes)
      .filter((name) => classes[name])
      .join(" ");
    this.#fill(describe(picture), picture.state === "labelled");
    // An open chip may be wider than its image, but never leaves the viewport.
    const room = document.documentElement.clientWidth;
    const half =
      corner || revealed || !this.node.matches(":hover, :focus-within") ? 0 : this.node.offsetWidth / 2;
    const left = Math.max(half, Math.min(x, room - half));
    this.node.style.left = `${Math.round(left - origin.x)}px`;
    this.node.style.top = `${Math.round(y - origin.y)}px`;
  }

  focus() {
    const first = /** @type {HTMLElement | null} */ (this.#buttons.firstElementChild);
    (first ?? this.node).focus({ preventScroll: true });
  }

  /**
   * @param {ReturnType<typeof describe>} description
   * @param {boolean} labelled
   */
  #fill({ title, detail, actions }, labelled) {
    this.#actions = actions;
    const content = JSON.stringify([title, detail, actions]);
    if (content === this.#content) return;
    this.#content = content;
    this.#title.dataset.text = title;
    this.#detail.dataset.text = detail;
    this.node.ariaLabel = `Image ${labelled ? "flagged" : "veiled"} by memeveil: ${[title, detail].filter(Boolean).join(". ")}`;
    // Buttons are reused, so that "Reveal" keeps the focus as it turns into "Cover".
    const buttons = this.#buttons.children;
    while (buttons.length > actions.length) buttons[actions.length].remove();
    actions.forEach(({ text }, index) => ((buttons[index] ?? this.#addButton(index)).textContent = text));
  }

  /** @param {number} index */
  #addButton(index) {
    const button = this.#buttons.appendChild(createElement("button"));
    button.addEventListener("click", async (event) => {
      if (!event.isTrusted) return;
      try {
        await this.#actions[index].run();
      } catch (error) {
        overlay.say(apologyFor(error));
      }
    });
    return button;
  }
}
