// Playing a sweep by the clock, and counting the frames that miss their time.

// A frame within EARLY_MS of its time takes this refresh and not the next. LATE_MS is one refresh at 50 Hz.
const EARLY_MS = 4;
const LATE_MS = 20;
// A longer silence, such as a hidden tab, stops the clock: the observer must not miss that part of the sweep.
const STALL_MS = 250;
// So that the second click of a double click never lands on the next trial.
const LEAST_WATCHING_MS = 500;
const PAUSE_SECONDS = 1;

/** What is on the screen at each tick, as [frame, sides]; and the tick by which all of it has been seen once. */
function timeline({ fps, sequential }, { frames }) {
  const forward = [...Array(frames).keys()];
  if (!sequential) {
    const thereAndBack = [...forward, ...forward.slice(1, -1).reverse()];
    return { ticks: thereAndBack.map((frame) => [frame, [0, 1]]), seen: frames };
  }
  const pause = Array(Math.ceil(PAUSE_SECONDS * fps)).fill([0, []]);
  const ticks = [0, 1].flatMap((side) => [...forward.map((frame) => [frame, [side]]), ...pause]);
  return { ticks, seen: 2 * frames + pause.length };
}

/** Plays until the function that it returns is called, which gives the counts. `setOpen` hears whether to allow a vote. */
export function play(stage, bytes, setOpen) {
  const { ticks, seen } = timeline(stage.sitting, stage.trial);
  const period = 1000 / stage.sitting.fps;
  const counts = { frames_shown: 0, frames_late: 0, frames_dropped: 0 };
  const refreshes = [];
  let [began, origin, previous, tick] = [null, null, null, -1];
  let pending = requestAnimationFrame(refresh);

  function refresh(now) {
    pending = requestAnimationFrame(refresh);
    const visible = stage.ready();
    if (visible) advance(now);
    else [origin, tick] = [null, -1];
    setOpen(visible && tick >= seen && now - began >= LEAST_WATCHING_MS);
    previous = now;
  }

  function advance(now) {
    began ??= now;
    const stalled = origin !== null && now - previous > STALL_MS;
    if (origin === null || stalled) origin = now - (tick + 1) * period;
    else if (refreshes.length < 600) refreshes.push(now - previous);
    const due = Math.floor((now - origin + EARLY_MS) / period);
    if (due <= tick) return;
    counts.frames_shown += 1;
    counts.frames_dropped += due - tick - 1;
    counts.frames_late += stalled || now - origin - due * period > LATE_MS;
    tick = due;
    stage.draw(bytes, ...ticks[tick % ticks.length]);
  }

  return function stop() {
    cancelAnimationFrame(pending);
    stage.draw(bytes, 0, []);
    const median = refreshes.sort((a, b) => a - b)[refreshes.length >> 1];
    const refresh_hz = median ? Math.round(10_000 / median) / 10 : 0;
    return { ...counts, refresh_hz, response_ms: Math.min(Math.round(performance.now() - began), 2 ** 31 - 1) };
  };
}
