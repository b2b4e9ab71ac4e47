// A closed study's scale and metric evaluation, in brief. Their reports and tables are downloads.

import { element } from "../dom.js";
import { ask, download, live } from "./gateway.js";
import { button, fixed, heading, quiet, row, table } from "./parts.js";

const DOWNLOADS = {
  "scale/report.html": "Download the scale's report",
  "scale/scores.csv": "Download the scores",
  "evaluation/report.html": "Download the evaluation's report",
  "evaluation/evaluation.csv": "Download the evaluation's table",
};

export function outcome(id) {
  const path = `analyses/${id}`;
  async function load() {
    const analysis = await ask(path);
    const read = (name) => analysis.files.includes(name) && ask(`${path}/files/${name}`);
    return { ...analysis, scale: await read("scale/scale.json"), metrics: await read("evaluation/evaluation.json") };
  }
  function render({ state, cause, waiting_for, files, scale, metrics }) {
    const save = (name) => button(DOWNLOADS[name], () => download(`${path}/files/${name}`, name.replace("/", "-")));
    const downloads = (folder) => row(files.filter((name) => name in DOWNLOADS && name.startsWith(folder)).map(save));
    const problem = element("p", { className: "failed" }, cause);
    return [
      heading("Scale"),
      state === "running" && quiet(waiting_for ? `Waiting for ${waiting_for}.` : "Scaling the votes…"),
      state === "failed" && problem,
      scale && [scaleTable(scale), downloads("scale/"), heading("Metrics")],
      scale && (metrics ? [metricTable(metrics), downloads("evaluation/")] : problem),
    ];
  }
  return live(load, render, ({ state }) => state !== "running");
}

function scaleTable({ scenes, scores, notes }) {
  const ends = scores.flatMap(({ score, ci_low, ci_high }) => [ci_low ?? score, ci_high ?? score]);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const along = (value) => `${(100 * (value - least)) / (most - least || 1)}%`;
  function interval({ score, ci_low, ci_high }) {
    const [range, point] = ["range", "point"].map((className) => element("span", { className }));
    Object.assign(range.style, { left: along(ci_low ?? score), right: `calc(100% - ${along(ci_high ?? score)})` });
    point.style.left = along(score);
    return element("div", { className: "interval" }, range, point);
  }
  const columns = {
    Scene: (item) => item.scene,
    Stimulus: (item) => item.stimulus,
    "JOD#": (item) => fixed(item.score, 2),
    "95 % interval#": (item) => (item.ci_low === null ? "n/a" : `${fixed(item.ci_low, 2)} to ${fixed(item.ci_high, 2)}`),
    "": interval,
    Note: (item) => item.note,
  };
  const bestFirst = ({ name }) => scores.filter((item) => item.scene === name).sort((a, b) => b.score - a.score);
  return [table(columns, scenes.flatMap(bestFirst), "No scores."), quiet(notes.join(" "))];
}

function metricTable({ evaluation, findings, notes }) {
  const columns = {
    Metric: (item) => item.metric,
    "Stimuli#": (item) => item.stimuli,
    "SRCC#": (item) => fixed(item.srcc, 3),
    "PLCC#": (item) => fixed(item.plcc, 3),
    "RMSE#": (item) => fixed(item.rmse, 3),
    Note: (item) => item.note,
  };
  const overall = evaluation.filter((item) => item.subset === "all");
  const firsts = overall.filter((item) => item === overall.find((other) => other.metric === item.metric));
  const ranked = firsts.sort((a, b) => (b.srcc ?? -1) - (a.srcc ?? -1));
  return [table(columns, ranked, "No metric could be evaluated."), quiet([...(findings.all ?? []), ...notes].join(" "))];
}
