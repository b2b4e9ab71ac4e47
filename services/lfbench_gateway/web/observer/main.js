// An observer's sitting. The gateway alone knows where they are, so loading this page again resumes.

import { $ } from "../dom.js";
import { checkDisplay, farewell, interlude, stopped, welcome } from "./cards.js";
import { Frames, openSitting, sendVote } from "./gateway.js";
import { runTrial } from "./trial.js";

async function sit() {
  let sitting = await openSitting();
  if (sitting.state !== "open") return sitting.state;
  const frames = new Frames(sitting.trial_bytes);
  frames.of(sitting.trials[0]);
  await welcome(sitting);
  await checkDisplay(sitting);
  let [previous, rested] = [null, performance.now()];
  while (sitting.state === "open") {
    const [trial, next] = sitting.trials;
    const loading = frames.of(trial);
    loading.then(() => next && frames.of(next)).catch(() => {});
    const pause = interlude(sitting, trial, previous, (performance.now() - rested) / 60_000);
    if (pause) rested = await pause.then(() => performance.now());
    sitting = await sendVote(trial, await runTrial(sitting, trial, loading));
    previous = trial;
  }
  return sitting.state;
}

/** A conflict means that the study has closed, or that the link is in use in another window too. */
async function explain(error) {
  const state = error.status === 409 && (await openSitting()).state;
  if (state && state !== "open") farewell(state);
  else stopped(error);
}

// On a lab's single PC, this tab may have been signed in to its pages.
sessionStorage.clear();
$("#enlarge").onclick = () => document.documentElement.requestFullscreen();
// The next observer's link differs only after the #, which alone would not load the page again.
addEventListener("hashchange", () => location.reload());
sit().then(farewell, explain);
