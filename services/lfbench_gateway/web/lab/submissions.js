// Submissions, their progress and their logs.

import { element } from "../dom.js";
import { all, ask, download, live, send } from "./gateway.js";
import { bar, button, heading, link, moment, quiet, row, stateOf, table, title } from "./parts.js";

const JOB_ORDER = ["failed", "running", "queued", "cancelled", "finished"];
const JOBS_SHOWN = 200;

export const nameOf = (submission) => submission.name ?? submission.id.slice(0, 8);

export async function submissions() {
  const columns = {
    Submission: (item) => link(`#submissions/${item.id}`, nameOf(item)),
    From: (item) => item.owner,
    Protocol: (item) => item.protocol,
    State: (item) => stateOf(item.state),
    Stimuli: (item) => bar(item.stimuli.finished, item.stimuli.total),
    Submitted: (item) => moment(item.created_at),
  };
  const render = (items) => table(columns, items, "None yet. Proponents send them with lfbench submit.");
  return [title("Submissions"), await live(() => all("submissions"), render)];
}

export async function submission(id) {
  const path = `submissions/${id}`;
  const log = element("div");
  let chosen = null;

  async function showLog(job) {
    chosen = job;
    const load = async () => (await send(`${path}/jobs/${job.key}/log`)).text();
    const text = await live(load, (text) => element("pre", { tabIndex: 0 }, text || "Nothing is logged yet."));
    if (chosen !== job) return;
    log.replaceChildren(heading(`Log: ${[job.kind, job.scene, job.stimulus].filter(Boolean).join(", ")}`), text);
    text.firstChild.focus();
  }

  const stages = {
    Stage: ([name]) => name,
    Finished: ([, stage]) => bar(stage.finished, stage.total),
    "Failed#": ([, stage]) => stage.failed,
    "Running jobs#": ([, stage]) => stage.running_jobs,
  };
  const progress = (status) => [
    quiet(stateOf(status.state), ` · from ${status.owner} · protocol ${status.protocol} · `, moment(status.created_at)),
    [status.fault, ...status.waiting_for].map((cause) => cause && element("p", { className: "failed" }, cause)),
    row(
      link(`#${path}/viewer`, "View the light fields", "button"),
      status.state !== "running" && link(`#${path}/study`, "Make a study", "button"),
      button("Download the report", () => download(`${path}/results/report.html`, "report.html")),
    ),
    table(stages, Object.entries(status.stages), "It has no stages."),
  ];
  const columns = {
    Job: (job) => job.kind,
    Scene: (job) => job.scene,
    Stimulus: (job) => job.stimulus,
    State: (job) => [stateOf(job.state), job.cause && `: ${job.cause}`],
    "Attempts#": (job) => job.attempts,
    Log: (job) => button("Show", () => showLog(job), { className: "plain", ariaLabel: `Show the log of ${job.key}` }),
  };
  const listing = ({ jobs }) => {
    const sorted = jobs.toSorted((a, b) => JOB_ORDER.indexOf(a.state) - JOB_ORDER.indexOf(b.state));
    return [
      table(columns, sorted.slice(0, JOBS_SHOWN), "None so far. Work that was already done needs no job."),
      jobs.length > JOBS_SHOWN && quiet(`lfbench status ${id} --jobs lists all ${jobs.length}.`),
    ];
  };
  // There may be thousands of jobs, so they are listed again only when the status has changed.
  let known = {};
  async function loadJobs() {
    const status = await ask(path);
    if (JSON.stringify(status) !== JSON.stringify(known.status)) known = { status, jobs: await all(`${path}/jobs`) };
    return known;
  }
  return [
    title(nameOf(await ask(path))),
    await live(() => ask(path), progress),
    log,
    heading("Jobs"),
    await live(loadJobs, listing),
  ];
}
