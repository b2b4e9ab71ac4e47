// One trial, from its frames to its vote.

import { $, element } from "../dom.js";
import { play } from "./player.js";
import { describeDisplay, Stage } from "./stage.js";

const KEYS = { rating: ["1", "2", "3", "4", "5"], pair: ["←", "→"] };
const ARROWS = ["ArrowLeft", "ArrowRight"];

function question({ method }, { task }) {
  if (task === "pair") return "Which looks better?";
  return `Compared with the reference, how is ${method === "dsis" ? "the damage in " : ""}the test picture?`;
}

/** Resolves to the vote. `loading` resolves to the trial's frames. */
export async function runTrial(sitting, trial, loading) {
  const buttons = trial.choices.map((choice, place) =>
    element("button", { type: "button", disabled: true }, element("kbd", {}, KEYS[trial.task][place]), choice),
  );
  const stage = new Stage(sitting, trial);
  const say = (text) => $("#question").textContent === text || ($("#question").textContent = text);
  const setOpen = (open) => {
    for (const button of buttons) if (button.disabled === open) button.disabled = !open;
    say(open ? question(sitting, trial) : "Watch the whole sweep.");
  };
  $("#choices").replaceChildren(...buttons);
  $("#progress").textContent = `${trial.training ? "Practice " : ""}${trial.position} of ${trial.of}`;
  $("#card").hidden = true;
  $("#trial").hidden = false;
  say("Loading…");
  stage.ready();

  const stop = play(stage, await loading, setOpen);
  const choice = await new Promise((resolve) => {
    buttons.forEach((button, place) => (button.onclick = () => resolve(place)));
    document.onkeydown = (event) => buttons[chosenBy(event, trial)]?.click();
  });
  const viewing = { ...stop(), ...describeDisplay() };
  document.onkeydown = null;
  setOpen(false);
  say("Saving…");
  return { choice, viewing };
}

/** Digits count by their place on the keyboard, since some layouts need Shift for them. A key held down never votes. */
function chosenBy(event, trial) {
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey) return -1;
  if (trial.task === "pair" && ARROWS.includes(event.key)) return ARROWS.indexOf(event.key);
  return Number(event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1]) - 1;
}
