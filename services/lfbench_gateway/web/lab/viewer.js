// Moving through a light field's views, and flipping between a stimulus and its reference.

import { element } from "../dom.js";
import { sizeExactly, unpack } from "../pixels.js";
import { ask, report, send } from "./gateway.js";
import { button, field, fixed, link, options, quiet, row, title } from "./parts.js";

const CACHE_BYTES = 2 ** 28;
const HELP = "Move the mouse over the picture, or use the arrow keys. A click or the space bar flips.";
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Fetches views, and keeps those most recently used. */
function viewCache() {
  const kept = new Map();
  let bytes = 0;
  return async (digest, [row, column]) => {
    const path = `fields/${digest}/views/${row}/${column}`;
    const view = kept.get(path) ?? new Uint8Array(await (await send(path)).arrayBuffer());
    if (!kept.delete(path)) bytes += view.length;
    kept.set(path, view);
    for (const [oldest, { length }] of kept) {
      if (bytes <= CACHE_BYTES) break;
      kept.delete(oldest);
      bytes -= length;
    }
    return view;
  };
}

export async function viewer(path) {
  const results = await ask(`${path}/results`);
  const stimuliOf = (scene) => results.stimuli.filter((row) => row.scene === scene.name && row.digest);
  const scenes = results.scenes.filter((scene) => stimuliOf(scene).length);
  if (scenes.length === 0) return [title("Viewer"), quiet("No stimulus is finished yet.")];

  const fetchView = viewCache();
  const canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: "The chosen view" });
  const [caption, numbers] = [element("p", { id: "caption", role: "status" }), quiet()];
  const sceneMenu = element("select", { onchange: chooseScene }, options(scenes.map(({ name }, place) => [place, name])));
  const stimulusMenu = element("select", { onchange: update });
  const zoomMenu = element("select", { onchange: update }, options([1, 2, 4].map((zoom) => [zoom, `${zoom}×`])));
  let [scene, index, showsReference, isDrawing, isStale] = [null, null, false, false, false];

  function chooseScene() {
    scene = scenes[sceneMenu.value];
    index = [scene.geometry.rows >> 1, scene.geometry.columns >> 1];
    stimulusMenu.replaceChildren(...options(stimuliOf(scene).map((row, place) => [place, row.stimulus])));
    update();
  }

  /** One view is fetched at a time, so a quick mouse skips views and never builds a queue. */
  async function update() {
    isStale = true;
    if (isDrawing) return;
    isDrawing = true;
    while (isStale) {
      isStale = false;
      await draw(scene, stimuliOf(scene)[stimulusMenu.value], index, showsReference).catch(report);
    }
    isDrawing = false;
  }

  async function draw({ digest, geometry }, stimulus, [row, column], isReference) {
    // Both, so that a flip is instant.
    const views = await Promise.all([stimulus.digest, digest].map((field) => fetchView(field, [row, column])));
    const image = unpack(views[Number(isReference)], 0, new ImageData(geometry.width, geometry.height));
    sizeExactly(canvas, geometry.width, geometry.height, Number(zoomMenu.value));
    canvas.getContext("2d").putImageData(image, 0, 0);
    const name = element("strong", {}, isReference ? "Reference" : stimulus.stimulus);
    caption.replaceChildren(name, ` · row ${row}, column ${column}`);
    const scores = Object.entries(stimulus.scores).filter(([, score]) => score.per_view);
    const values = scores.map(([metric, score]) => ` · ${metric} ${fixed(score.per_view[row][column], 3)}`);
    numbers.textContent = `${stimulus.stimulus}: ${fixed(stimulus.encoding?.bpp, 4)} bpp${values.join("")}`;
  }

  function moveTo(...wanted) {
    const counts = [scene.geometry.rows, scene.geometry.columns];
    const next = wanted.map((place, axis) => Math.min(Math.max(Math.floor(place), 0), counts[axis] - 1));
    if (String(next) === String(index)) return;
    index = next;
    update();
  }

  function flip() {
    showsReference = !showsReference;
    update();
  }

  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const { rows, columns } = scene.geometry;
    moveTo((rows * offsetY) / canvas.clientHeight, (columns * offsetX) / canvas.clientWidth);
  };
  canvas.onclick = flip;
  canvas.onkeydown = (event) => {
    if (event.key === " ") flip();
    else if (event.key in STEPS) moveTo(...STEPS[event.key].map((step, axis) => index[axis] + step));
    else return;
    event.preventDefault();
  };
  chooseScene();
  return [
    title("Viewer"),
    quiet(HELP, " ", link(`#${path}`, "Back")),
    row(field("Scene", sceneMenu), field("Stimulus", stimulusMenu), field("Zoom", zoomMenu), button("Flip", flip)),
    caption,
    element("div", { className: "surround" }, canvas),
    numbers,
  ];
}
