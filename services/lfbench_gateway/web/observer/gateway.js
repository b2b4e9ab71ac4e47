// The observer's requests, each of which is safe to repeat and is repeated until the gateway answers.

import { Refusal, request } from "../api.js";
import { $, sleep } from "../dom.js";

const SILENCE_MS = 20_000;
const secret = location.hash.slice(1);
const failing = new Set();

/** `attempt` gets a signal, which fires after a long silence, and a function with which to say that data came. */
async function patiently(attempt) {
  try {
    for (;;) {
      const silence = new AbortController();
      let timer;
      const heard = () => {
        clearTimeout(timer);
        timer = setTimeout(() => silence.abort(), SILENCE_MS);
      };
      try {
        heard();
        return await attempt(silence.signal, heard);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        failing.add(attempt);
        $("#connection").hidden = false;
      } finally {
        clearTimeout(timer);
      }
      await sleep(1000);
    }
  } finally {
    failing.delete(attempt);
    $("#connection").hidden = failing.size === 0;
  }
}

const ask = (path, options) => patiently(async (signal) => (await request(secret, path, { ...options, signal })).json());

export const openSitting = () => ask("sitting", { method: "POST" });

export const sendVote = (trial, vote) => ask(`sitting/trials/${trial.number}/vote`, { method: "PUT", body: vote });

/** Two buffers, made once, hold the trial on the screen and the next. So memory never depends on garbage collection. */
export class Frames {
  #slots;

  constructor(bytes) {
    this.#slots = [0, 1].map(() => ({ bytes: new Uint8Array(bytes), number: null, loaded: Promise.resolve() }));
  }

  /** Starts to load `trial` in place of the one before last, unless that is under way. Resolves to its bytes. */
  of(trial) {
    const slot = this.#slots[trial.number % 2];
    if (slot.number !== trial.number) {
      const load = () => patiently((signal, heard) => fill(slot.bytes, trial, signal, heard));
      slot.number = trial.number;
      slot.loaded = slot.loaded.then(load, load);
      // A refusal matters only once the trial's turn comes.
      slot.loaded.catch(() => {});
    }
    return slot.loaded;
  }
}

async function fill(bytes, trial, signal, heard) {
  const reader = (await request(secret, `sitting/trials/${trial.number}/frames`, { signal })).body.getReader();
  let filled = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    bytes.set(part.value, filled);
    filled += part.value.length;
    heard();
  }
  if (filled !== 6 * trial.width * trial.height * trial.frames) throw new Error("the frames broke off");
  return bytes;
}
