// A report on an archive, thresholds from labelled examples, and tokens for bots.

import { ApiError, api, fetchFile } from "./api.js";
import { button, card, copyable, danger, field, filePicker, form, note, row, select } from "./controls.js";
import { download, h, nodes } from "./dom.js";
import { profilePicker } from "./profiles.js";
import { chosenProfile, saveProfile, state } from "./state.js";
import { counted } from "./words.js";

const LITTER = /(^|\/)(\.|~\$|(thumbs\.db|desktop\.ini|__macosx)(\/|$))/i;
const MOST_BYTES = 64 * 2 ** 20;
/** @type {[string, string][]} */
const BUDGETS = [1, 3, 5, 10, 25].map((share) => [String(share / 100), `${share}% of fine images`]);

// They outlive a redraw, and another view, since a large folder takes long.
const [reportOutput, tuneOutput, tokenOutput] = ["report", "tuning", "token"].map((id) =>
  h("div", { id, className: "output" }),
);
let budget = "0.1";

/** @type {import("./main.js").View} */
export const moderateView = {
  title: "Moderate",
  forget: () => tokenOutput.replaceChildren(),
  draw: () => [
    profilePicker(),
    card(
      "Report on an archive",
      note(
        "Judges every image in a folder, and saves a contact sheet that you can sort. Your browser calls this an upload, but the files stay on this computer.",
      ),
      row(
        filePicker("Choose an archive", (files) => showing(reportOutput, report(files)), {
          webkitdirectory: true,
        }),
      ),
      reportOutput,
    ),
    card(
      "Tune on your own examples",
      note(
        "Choose a folder with subfolders named fine and harmful, or with a labels.csv, .xlsx or .jsonl that has a file and a label column.",
      ),
      row(
        h(
          "label",
          "inline",
          "Flag at most",
          select("Flag at most", BUDGETS, budget, (value) => (budget = value)),
        ),
        filePicker("Choose examples", (files) => showing(tuneOutput, tune(files)), { webkitdirectory: true }),
      ),
      tuneOutput,
    ),
    tokensCard(),
  ],
};

/**
 * @param {HTMLElement} output
 * @param {Promise<import("./dom.js").Child[]>} work
 */
async function showing(output, work) {
  output.replaceChildren(
    ...nodes(await work.catch((error) => [h("p", { className: "bad", role: "alert" }, error.message)])),
  );
}

/** @param {File[]} files By their paths within the folder. */
const byName = (files) =>
  new Map(
    files
      .map((file) => /** @type {[string, File]} */ ([file.webkitRelativePath.replace(/^[^/]*\//, ""), file]))
      .filter(([name]) => !LITTER.test(name))
      .sort(([a], [b]) => a.localeCompare(b)),
  );

/**
 * One at a time, with a bar and a way to stop.
 * @template Item
 * @param {HTMLElement} output
 * @param {Item[]} items
 * @param {(item: Item) => Promise<unknown>} work
 */
async function inTurn(output, items, work) {
  const bar = h("progress", { max: items.length, value: 0, ariaLabel: "Images judged" });
  output.replaceChildren(
    row(
      bar,
      button("Stop", () => bar.remove()),
    ),
  );
  for (const item of items) {
    if (!output.contains(bar)) break;
    await work(item);
    bar.value++;
  }
}

/** @param {File[]} files */
async function report(files) {
  const [opening, closing] = await api("GET report-frame");
  const [profile, named] = [chosenProfile().name, byName(files)];
  /** @type {Blob[]} */
  const rows = [];
  await inTurn(reportOutput, [...named], async ([name, file]) =>
    rows.push(await fetchFile("POST report-row", file.slice(0, MOST_BYTES + 1), { profile, name })),
  );
  const save = () =>
    download(new Blob([opening, ...rows, closing], { type: "text/html" }), "memeveil-report.html");
  return [
    row(
      note(`The report holds ${rows.length} of ${counted(named.size, "file")}.`),
      button("Save the report", save, { className: "primary" }),
    ),
  ];
}

/** @param {File[]} files */
async function tune(files) {
  const [profile, named] = [chosenProfile().name, byName(files)];
  const tables = [...named].filter(([name]) => /^labels\.(csv|xlsx|jsonl)$/i.test(name));
  const contents = await Promise.all(tables.map(async ([name, file]) => [name, await inBase64(file)]));
  /** @type {{name: string, harmful: boolean}[]} */
  const labelled = await api("POST labels", {
    names: [...named.keys()],
    tables: Object.fromEntries(contents),
  });
  /** @type {object[]} */
  const examples = [];
  /** @type {string[]} */
  const leftOut = [];
  await inTurn(tuneOutput, labelled, async ({ name, harmful }) => {
    try {
      const { scores } = await api("POST inspect", named.get(name)?.slice(0, MOST_BYTES + 1), { profile });
      examples.push({ harmful, scores });
    } catch (error) {
      if (!(error instanceof ApiError) || ["gone", "locked", "unavailable"].includes(error.code)) throw error;
      leftOut.push(`Left out ${name}: ${error.message}`);
    }
  });
  const { categories, lines, plot } = await api("POST tune", { profile, budget: Number(budget), examples });
  const apply = () => {
    state.chosen = profile;
    return saveProfile({ categories });
  };
  return [
    h("img", {
      className: "plot",
      src: `data:image/svg+xml,${encodeURIComponent(plot)}`,
      alt: "Misses against false alarms; the figures follow",
    }),
    h(
      "ul",
      {},
      [...lines, ...leftOut].map((line) => h("li", {}, line)),
    ),
    row(button(`Use the proposal for ${profile}`, apply, { className: "primary" })),
  ];
}

/** @param {File} file */
const inBase64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });

function tokensCard() {
  const make = async (/** @type {string} */ name) => {
    const token = await api("POST token", { name });
    const call = `curl -H "Authorization: Bearer $TOKEN" --data-binary @meme.png "${location.origin}/api/judge?profile=${encodeURIComponent(chosenProfile().name)}"`;
    tokenOutput.replaceChildren(note("The token is shown only now."), copyable(token), h("code", {}, call));
  };
  const revoke = (/** @type {string} */ name) =>
    danger("Revoke", `Revoke the token of ${name}?`, () => api("DELETE token", undefined, { name }), {
      id: `Revoke ${name}`,
      ariaLabel: `Revoke ${name}`,
    });
  return card(
    "Bots",
    note("With a token, a program on this computer can have images judged. It can do nothing else."),
    h(
      "ul",
      "rows",
      state.settings.tokens.map((name) => h("li", "row", h("span", "grow", name), revoke(name))),
    ),
    form("Make a token", make, field("The bot's name", { maxLength: 40 })),
    tokenOutput,
  );
}
