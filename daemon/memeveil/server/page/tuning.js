// Proposes a strictness for each category from a folder of labelled examples.

import { ApiError, api } from "./api.js";
import { button, card, filePicker, note, row, select } from "./controls.js";
import { h, memoized } from "./dom.js";
import { FolderJob, byName } from "./folder-job.js";
import { chosenProfile, saveProfile, state, titleOf } from "./state.js";
import { counted } from "./words.js";

/** @typedef {{changes: Record<string, number>, lines: string[], plot: string} | {problem: string}} Proposal */

/** @type {[string, string][]} */
const BUDGETS = [1, 3, 5, 10, 25].map((share) => [String(share / 100), `${share}% of fine images`]);
// Refusals that are not about one image.
const ENDS_THE_JOB = ["gone", "locked", "unavailable", "unauthenticated"];

let budget = "0.1";
/** @type {{job: FolderJob, pack: string, leftOut: string[], propose: (...inputs: unknown[]) => Promise<Proposal>} | null} */
let tuning = null;
let problem = "";

/** Returns the proposal for the limit and the profile as they are now, once every example is scored. */
export async function loadProposal() {
  if (tuning && tuning.pack !== state.settings.pack.id) {
    tuning.job.stop();
    [tuning, problem] = [null, "The model pack has changed. Choose the examples again."];
  }
  const { name, strictness, categories } = chosenProfile();
  return tuning && tuning.job.done === tuning.job.total
    ? tuning.propose(budget, name, strictness, categories)
    : null;
}

/** @param {Proposal | null} proposal */
export function tuningCard(proposal) {
  const chooseBudget = (/** @type {string} */ value) => {
    budget = value;
    return state.refresh();
  };
  return card(
    "Tune on your own examples",
    note(
      "Choose a folder with subfolders named fine and harmful, or with a table named labels (.csv, .tsv, .txt, .xlsx or .jsonl) that has a file and a label column.",
    ),
    row(
      h("label", "inline", "Flag at most", select("Flag at most", BUDGETS, budget, chooseBudget)),
      filePicker("Choose examples", start, { webkitdirectory: true }),
    ),
    tuning ? (tuning.job.progress ?? outcome(tuning.job, proposal)) : problem && alarm(problem),
    h("ul", {}, tuning?.leftOut.map((line) => h("li", {}, line)) ?? []),
  );
}

const alarm = (/** @type {string} */ text) => h("p", { className: "bad", role: "alert" }, text);

/**
 * @param {FolderJob} job
 * @param {Proposal | null} proposal
 */
function outcome({ done, total, problem }, proposal) {
  if (done < total)
    return alarm(
      `Stopped after ${done} of ${counted(total, "example")}, so there is no proposal. ${problem}`,
    );
  if (!proposal || "problem" in proposal) return proposal && alarm(proposal.problem);
  const { name, categories } = chosenProfile();
  const { changes, lines, plot } = proposal;
  const apply = () => saveProfile({ categories: { ...categories, ...changes } });
  return [
    h("img", {
      className: "plot",
      src: `data:image/svg+xml,${encodeURIComponent(plot)}`,
      alt: "Misses against false alarms; the figures follow",
    }),
    h(
      "ul",
      {},
      lines.map((line) => h("li", {}, line)),
    ),
    Object.keys(changes).length > 0
      ? row(
          button(`Use the proposal for ${titleOf(name)}`, apply, {
            id: `Use the proposal for ${name}`,
            className: "primary",
          }),
        )
      : h("p", "good", `These examples give no reason to change ${titleOf(name)}.`),
  ];
}

/** @param {File[]} files */
async function start(files) {
  const named = byName(files);
  tuning?.job.stop();
  /** @type {{name: string, harmful: boolean}[]} */
  let labelled;
  try {
    labelled = await labelsIn(named);
  } catch (error) {
    [tuning, problem] = [null, /** @type {Error} */ (error).message];
    return state.draw();
  }
  /** @type {object[]} */
  const examples = [];
  /** @type {string[]} */
  const leftOut = [];
  // The limit and the profile's settings are its arguments, so that it runs again when one changes.
  const propose = memoized((/** @type {unknown[]} */ ...[limit, profile]) =>
    api("POST tune", { profile, budget: Number(limit), examples }).catch(({ message }) => ({
      problem: message,
    })),
  );
  const score = async (/** @type {(typeof labelled)[0]} */ example) => {
    try {
      examples.push({ ...example, ...(await api("POST example", named.get(example.name))) });
    } catch (error) {
      if (!(error instanceof ApiError) || ENDS_THE_JOB.includes(error.code)) throw error;
      leftOut.push(`Left out ${example.name}: ${error.message}`);
    }
  };
  tuning = { job: new FolderJob(labelled.length), pack: state.settings.pack.id, leftOut, propose };
  tuning.job
    .run((index) => score(labelled[index]))
    .then(state.refresh)
    .then(state.draw);
}

/** @param {Map<string, Blob>} named */
async function labelsIn(named) {
  const tables = [...named].filter(([name]) => /^labels\.\w+$/i.test(name));
  const contents = await Promise.all(tables.map(async ([name, file]) => [name, await inBase64(file)]));
  return api("POST labels", { names: [...named.keys()], tables: Object.fromEntries(contents) });
}

/** @param {Blob} file */
const inBase64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });
