// Studies: their links, their observers' progress, and closing them.

import { element } from "../dom.js";
import { all, ask, download, live, post } from "./gateway.js";
import { outcome } from "./outcome.js";
import { bar, button, counted, field, form, heading, link, moment, quiet, row, stateOf, table, title } from "./parts.js";

export const METHODS = { hybrid: "Hybrid DSCS + PC", dscs: "DSCS", dsis: "DSIS", pairs: "Pair comparison" };

export const outlineOf = ({ outline }) =>
  [
    `${counted(outline.stimuli, "stimulus", "stimuli")} of ${counted(outline.scenes, "scene")}.`,
    `About ${counted(outline.trials, "trial")} and ${counted(Math.ceil(outline.minutes), "minute")} for each observer.`,
    `The pictures need ${outline.width} × ${outline.height} screen pixels.`,
    ...outline.notes,
  ].join(" ");

export async function studies() {
  const columns = {
    Study: (item) => link(`#studies/${item.id}`, item.name),
    Method: (item) => METHODS[item.design.method],
    State: (item) => stateOf(item.state),
    "Stimuli#": (item) => item.outline.stimuli,
    "Minutes#": (item) => Math.ceil(item.outline.minutes),
    Made: (item) => moment(item.created_at),
  };
  const how = quiet("Make one from a submission's page, or from a local run with lfbench studies create.");
  return [title("Studies"), how, await live(() => all("studies"), (items) => table(columns, items, "None yet."))];
}

export async function study(id) {
  const path = `studies/${id}`;
  const found = await ask(path);
  const issued = issuedLinks();
  const observers = await live(() => all(`${path}/observers`), (items) => progress(path, items, issued));
  const unlessDeleted = (error) => (error.status === 404 ? null : Promise.reject(error));
  const analysed = found.analysis && (await outcome(found.analysis).catch(unlessDeleted));
  const change = (verb) => async () => {
    await post(`${path}/${verb}`, {});
    dispatchEvent(new Event("hashchange"));
  };
  return [
    title(found.name),
    quiet(stateOf(found.state), ` · ${METHODS[found.design.method]} · ${outlineOf(found)}`),
    found.state === "uploading" && quiet(`${found.missing.length} fields are missing. The same command resumes the upload.`),
    row(
      found.state === "open" && button("Close and analyse", change("close"), { className: "main" }),
      found.state === "closed" && button(analysed ? "Analyse again" : "Analyse", change("close")),
      found.state === "closed" && button("Open again", change("reopen")),
      button("Export the votes", () => download(`${path}/votes.csv`, "votes.csv")),
      link(`#${path}/viewer`, "View the light fields", "button"),
    ),
    heading("Observers"),
    observers,
    found.state === "open" && linkForm(path, issued, observers),
    issued,
    analysed,
  ];
}

function progress(path, observers, issued) {
  const share = ({ count, of }) => (of ? `${count} of ${of}` : "");
  const replace = ({ observer }) => async () => {
    if (!confirm(`The link that ${observer} has now will stop working. Their votes stay.`)) return;
    issued.add([await post(`${path}/observers/${observer}/link`)]);
  };
  const columns = {
    Observer: (item) => element("span", { className: "unbroken" }, item.observer),
    Lab: (item) => item.lab,
    State: (item) => stateOf(item.state),
    Votes: (item) => item.trials > 0 && bar(item.votes, item.trials),
    "References passed#": (item) => share(item.references_passed),
    "Repeats agreed#": (item) => share(item.repeats_agreed),
    "Frames missed#": ({ frames_missed: { count, of } }) => of > 0 && `${((100 * count) / of).toFixed(1)} %`,
    "Last vote": (item) => moment(item.last_vote_at),
    Link: (item) =>
      button("Replace", replace(item), { className: "plain", ariaLabel: `Replace the link of ${item.observer}` }),
  };
  return table(columns, observers, "None yet.");
}

function linkForm(path, issued, observers) {
  const lab = element("input", { required: true, maxLength: 100 });
  const count = element("input", { type: "number", required: true, min: 1, max: 500, value: 1 });
  const issue = async () => {
    issued.add(await post(`${path}/observers`, { lab: lab.value, count: count.valueAsNumber }));
    await observers.refresh();
  };
  return form(issue, row(field("Lab or cohort", lab), field("Observers", count), element("button", {}, "Issue links")));
}

function issuedLinks() {
  const lines = new Map();
  const text = element("textarea", { id: "links", readOnly: true });
  const advice = "Copy these now, as they are shown only once. Each is for one person.";
  const part = element("div", { hidden: true }, field(advice, text));
  part.add = (links) => {
    for (const { observer, path } of links) lines.set(observer, `${observer}\t${new URL(path, location.href)}`);
    Object.assign(text, { value: [...lines.values()].join("\n"), rows: Math.min(lines.size + 1, 12) });
    part.hidden = false;
    text.focus();
  };
  return part;
}
