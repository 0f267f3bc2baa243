// A report on a folder of images.

import { api, fetchFile } from "./api.js";
import { button, card, filePicker, note, row } from "./controls.js";
import { download, h } from "./dom.js";
import { FolderJob, byName } from "./folder-job.js";
import { chosenProfile, state } from "./state.js";
import { counted } from "./words.js";

/** @typedef {{job: FolderJob, source: string, hidden: number, save: () => void}} Report */

/** @type {Report | null} */
let report = null;

export function reportCard() {
  return card(
    "Report on an archive",
    note(
      "Judges every image in a folder, and saves a report that you can sort and mark. Your browser calls this an upload, but the files stay on this computer.",
    ),
    row(filePicker("Choose an archive", start, { webkitdirectory: true })),
    report && (report.job.progress ?? outcome(report)),
  );
}

/** @param {Report} ended */
const outcome = ({ job, source, hidden, save }) =>
  row(
    note(
      `The report on ${source} holds ${job.done} of ${counted(job.total, "file")}.`,
      hidden > 0 && ` Hidden and system files passed over: ${hidden}.`,
    ),
    job.problem && h("p", "bad", job.problem),
    job.done > 0 && button("Save the report", save, { className: "primary" }),
  );

/** @param {File[]} files */
async function start(files) {
  const [profile, named, source] = [
    chosenProfile().name,
    byName(files),
    files[0].webkitRelativePath.split("/")[0],
  ];
  const { opening, closing, names } = await api("POST report", { profile, source, names: [...named.keys()] });
  /** @type {Blob[]} */
  const rows = [];
  const save = () =>
    download(new Blob([opening, ...rows, closing], { type: "text/html" }), "memeveil-report.html");
  report?.job.stop();
  report = { job: new FolderJob(names.length), source, hidden: named.size - names.length, save };
  const addRow = async (/** @type {string} */ name) =>
    rows.push(await fetchFile("POST report-row", named.get(name), { profile, name }));
  report.job.run((index) => addRow(names[index])).then(state.draw);
}
