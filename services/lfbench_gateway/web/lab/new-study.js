// The form that makes a study from a submission, with its length shown as it is filled in.

import { element } from "../dom.js";
import { ask, post } from "./gateway.js";
import { field, form, link, options, quiet, row, title } from "./parts.js";
import { METHODS, outlineOf } from "./studies.js";
import { nameOf } from "./submissions.js";

const CATEGORIES = ["Same", "Slightly worse", "Worse", "Much worse"];
const SCANS = ["serpentine", "raster", "zigzag", "diagonal", "spiral"];

function checkboxes(legend, names, checked = names) {
  const boxes = names.map((value) => element("input", { type: "checkbox", value, checked: checked.includes(value) }));
  const labels = boxes.map((box) => element("label", {}, box, ` ${box.value}`));
  const group = element("fieldset", {}, element("legend", {}, legend), labels);
  group.chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  return group;
}

export async function newStudy(id) {
  const [submission, results] = await Promise.all([ask(`submissions/${id}`), ask(`submissions/${id}/results`)]);
  const inputs = {
    name: element("input", { value: nameOf(submission), required: true, maxLength: 100, size: 32 }),
    method: element("select", {}, options(Object.entries(METHODS))),
    scan: element("select", {}, options(SCANS.map((scan) => [scan, scan]))),
    fps: element("input", { type: "number", min: 1, max: 60, step: "any", value: 20 }),
    views: element("input", { placeholder: "All, or 9x9", size: 12 }),
    crop: element("input", { placeholder: "None, or 800x600+0+0", size: 22 }),
    max_pairs: element("input", { type: "number", min: 1, placeholder: "No cap" }),
  };
  const sequential = element("select", {}, options([["", "Side by side"], ["yes", "In turn"]]));
  const categories = checkboxes("Categories that get pairs", CATEGORIES, CATEGORIES.slice(1, 3));
  const cap = row(field("Most pairs for an observer", inputs.max_pairs));
  const scenes = results.scenes.map(({ name }) => {
    const finished = results.stimuli.filter((row) => row.scene === name && row.digest && !row.failure);
    return [name, checkboxes(`Stimuli of ${name}`, finished.map((row) => row.stimulus))];
  });
  const outline = element("p", { id: "outline", role: "status" });
  let latest = null;

  function request() {
    const given = Object.entries(inputs).filter(([, input]) => input.value.trim() && !input.closest("[hidden]"));
    const chosen = scenes.map(([name, group]) => [name, { stimuli: group.chosen() }]);
    const design = {
      ...Object.fromEntries(given.map(([name, input]) => [name, input.value])),
      scenes: Object.fromEntries(chosen.filter(([, { stimuli }]) => stimuli.length)),
      sequential: Boolean(sequential.value),
      pair_categories: categories.hidden ? undefined : categories.chosen(),
    };
    return { submission: id, design };
  }

  async function estimate() {
    categories.hidden = inputs.method.value !== "hybrid";
    cap.hidden = !["hybrid", "pairs"].includes(inputs.method.value);
    const asked = (latest = post("studies?dry_run=true", request()));
    const shown = await asked.then(
      (draft) => ({ textContent: outlineOf(draft), className: "" }),
      (error) => ({ textContent: error.message, className: "failed" }),
    );
    if (asked === latest) Object.assign(outline, shown);
  }

  const made = form(
    async () => (location.hash = `studies/${(await post("studies", request())).id}`),
    row(field("Name", inputs.name), field("Method", inputs.method), field("Pictures", sequential)),
    row(
      field("Sweep", inputs.scan),
      field("Views a second", inputs.fps),
      field("Central views", inputs.views),
      field("Crop", inputs.crop),
    ),
    scenes.map(([, group]) => group),
    categories,
    cap,
    outline,
    element("button", { className: "main" }, "Create the study"),
  );
  made.onchange = estimate;
  await estimate();
  return [title("A new study"), quiet("From ", link(`#submissions/${id}`, nameOf(submission)), "."), made];
}
