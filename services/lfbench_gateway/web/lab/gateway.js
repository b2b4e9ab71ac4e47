// The lab's requests. Its key is kept for this tab alone.

import { request } from "../api.js";
import { $, element, sleep } from "../dom.js";

const POLL_MS = 2000;

export const key = {
  get: () => sessionStorage.getItem("key"),
  set: (secret) => sessionStorage.setItem("key", secret),
  forget: () => sessionStorage.removeItem("key"),
};

export const send = (path, options) => request(key.get(), path, options);
export const ask = async (path, options) => (await send(path, options)).json();
export const post = (path, body) => ask(path, { method: "POST", body });

export async function all(path) {
  const items = [];
  for (let offset = 0; offset !== null; ) {
    const page = await ask(`${path}?limit=200&offset=${offset}`);
    items.push(...page.items);
    offset = page.next_offset;
  }
  return items;
}

export async function download(path, name) {
  const href = URL.createObjectURL(await (await send(path)).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Shows an error, or with none clears the last. */
export function report(error) {
  if (error?.status === 401) dispatchEvent(new Event("signout"));
  $("#alert").textContent = error instanceof TypeError ? "The gateway does not answer." : (error?.message ?? "");
  $("#alert").hidden = !error;
}

/** A part of a page that follows `load` for as long as it is shown and `isFinal` says no. Its focus is kept. */
export async function live(load, render, isFinal = () => false) {
  let data = await load();
  const part = element("div", {}, render(data));
  part.refresh = async () => {
    const fresh = await load();
    if (JSON.stringify(fresh) === JSON.stringify(data)) return;
    const controls = () => [...part.querySelectorAll("a, button")];
    const focused = controls().find((control) => control === document.activeElement);
    const name = (control) => control.href ?? control.ariaLabel ?? control.textContent;
    part.replaceChildren(...element("div", {}, render((data = fresh))).childNodes);
    if (focused) controls().find((control) => name(control) === name(focused))?.focus({ preventScroll: true });
  };
  (async () => {
    let [failed, wasShown] = [false, false];
    for (let waited = 0; !isFinal(data); waited++) {
      await sleep(POLL_MS);
      wasShown ||= part.isConnected;
      // The rest of its page may still be loading.
      if (!part.isConnected && (wasShown || waited > 30)) return;
      if (document.hidden || !part.isConnected) continue;
      const error = await part.refresh().catch((caught) => caught);
      if (error || failed) report(error);
      failed = Boolean(error);
    }
  })();
  return part;
}
