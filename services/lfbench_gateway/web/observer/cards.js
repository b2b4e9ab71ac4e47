// All that the observer reads between trials.

import { $, element } from "../dom.js";
import { sizeExactly } from "../pixels.js";
import { checkFit, describeDisplay } from "./stage.js";

const paragraph = (text) => element("p", {}, text);
const list = (...items) => element("ul", {}, items.filter(Boolean).map((item) => element("li", {}, item)));

export function show(title, ...content) {
  const heading = element("h1", { tabIndex: -1 }, title);
  $("#card").replaceChildren(heading, ...content);
  $("#trial").hidden = $("#misfit").hidden = true;
  $("#card").hidden = false;
  heading.focus();
}

/** Resolves when the observer goes on. The second click of a double click, or a key held down, does not count. */
function card(title, content, action) {
  return new Promise((resolve) => {
    const onclick = (event) => event.detail < 2 && resolve();
    const onkeydown = (event) => event.repeat && event.preventDefault();
    const button = element("button", { type: "button", id: "go", onclick, onkeydown }, action);
    show(title, ...content, button);
    button.focus({ preventScroll: true });
  });
}

function task({ method, sequential }, trial) {
  const placed = sequential ? "one after the other" : "side by side";
  if (trial.task === "pair") {
    return list(
      `You will see two versions of a scene, A and B, ${placed}, from a moving viewpoint.`,
      "Choose the one that looks better. If you cannot tell, make your best guess.",
      "You can answer after one whole sweep: click, or press ← for A and → for B.",
    );
  }
  const asked = method === "dsis" ? "how you find any damage in the test picture" : "how the test picture compares";
  return list(
    `You will see two versions of a scene, ${placed}, from a moving viewpoint. The reference is the original.`,
    `Say ${asked}: ${trial.choices.join("; ").toLowerCase()}.`,
    "Look at sharpness, colour, edges, and how smoothly things move.",
    `You can answer after one whole sweep: click, or press a key from 1 to ${trial.choices.length}.`,
  );
}

export function welcome(sitting) {
  const [trial] = sitting.trials;
  const isNew = trial.number === 1;
  const length = `It takes about ${Math.max(2, Math.round(sitting.minutes))} minutes`;
  const opening = isNew
    ? `Thank you for taking part. ${length}${sitting.method === "hybrid" ? ", in two parts" : ""}. There are no wrong answers.`
    : "Your answers so far are saved, and you will go on from where you were.";
  const closing = "No personal data is collected: only your answers, their timing, and your screen's size and settings.";
  const content = [paragraph(opening), task(sitting, trial), paragraph(closing)];
  return card(isNew ? "A test of picture quality" : "Welcome back", content, "Check the display");
}

export async function checkDisplay(sitting) {
  const canvas = element("canvas", { role: "img", ariaLabel: "Test pattern" });
  const follow = () => checkFit(sitting) && drawPattern(canvas);
  const wide = describeDisplay().gamut !== "srgb";
  const checks = list(
    "You can tell six dark squares apart, and six light ones. If not, adjust the brightness and contrast.",
    "The fine stripes are even, with no bands. If not, set the screen to its native resolution.",
    "Night light and automatic brightness are off, and nothing is reflected in the screen.",
    wide && "This screen has a wide colour gamut, so the browser may convert colours. Set it to sRGB if you can.",
  );
  const enlarge = element("button", { type: "button", onclick: $("#enlarge").onclick }, $("#enlarge").textContent);
  const confirmed = card("Check the display", [canvas, checks, enlarge], "All is as described");
  visualViewport.addEventListener("resize", follow);
  follow();
  await confirmed;
  visualViewport.removeEventListener("resize", follow);
}

/** Steps near black and near white, and lines of one device pixel. */
function drawPattern(canvas) {
  const side = Math.round(56 * devicePixelRatio);
  sizeExactly(canvas, 9 * side, 2 * side);
  const context = canvas.getContext("2d");
  const fill = (level, ...box) => {
    context.fillStyle = `rgb(${level} ${level} ${level})`;
    context.fillRect(...box);
  };
  for (let step = 0; step < 6; step++) {
    fill(8 * step, step * side, 0, side, side);
    fill(255 - 8 * step, step * side, side, side, side);
  }
  for (let line = 0; line < 2 * side; line++) {
    fill(line % 2 ? 255 : 0, 7 * side + line, 0, 1, side);
    if (line < side) fill(line % 2 ? 255 : 0, 7 * side, side + line, 2 * side, 1);
  }
}

/** What comes before `trial`, if anything does, given the trial before it on this page. */
export function interlude(sitting, trial, previous, minutesAtWork) {
  if (previous && previous.task !== trial.task) {
    const rest = paragraph("The first part is done. Rest your eyes for as long as you like.");
    return card("The second part", [rest, task(sitting, trial)], "Go on");
  }
  if (!previous && trial.training) {
    return card("Practice", [paragraph("The first trials show the range of quality. They do not count.")], "Start");
  }
  if (previous?.training && !trial.training) {
    return card("The test", [paragraph("That was the practice. From here on, your answers count.")], "Start");
  }
  if (minutesAtWork >= sitting.break_minutes) {
    const rest = paragraph("Look at something far away for a few minutes. Your answers so far are saved.");
    return card("Time for a break", [rest], "Go on");
  }
  return null;
}

export function farewell(state) {
  if (state === "finished") show("Thank you", paragraph("All your answers are saved. You can close this page."));
  else show("This study is closed", paragraph("It takes no more answers. You can close this page."));
}

export function stopped(error) {
  show("The test cannot go on", paragraph(error.message.replace(/^./, (first) => first.toUpperCase()) + "."));
}
