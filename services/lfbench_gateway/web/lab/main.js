// The lab's pages, chosen by what follows the # of the address.

import { request } from "../api.js";
import { $, element } from "../dom.js";
import { key, report } from "./gateway.js";
import { leaderboard } from "./leaderboard.js";
import { newStudy } from "./new-study.js";
import { field, form, quiet, row, title } from "./parts.js";
import { studies, study } from "./studies.js";
import { submission, submissions } from "./submissions.js";
import { viewer } from "./viewer.js";

const PAGES = [
  [/^#submissions\/(\w+)$/, submission],
  [/^#submissions\/(\w+)\/study$/, newStudy],
  [/^#((?:submissions|studies)\/\w+)\/viewer$/, viewer],
  [/^#leaderboard$/, leaderboard],
  [/^#studies$/, studies],
  [/^#studies\/(\w+)$/, study],
  [/()/, submissions],
];
let latest = null;

function signIn() {
  const input = element("input", { type: "password", required: true, size: 48, autocomplete: "off" });
  const enter = async () => {
    await request(input.value.trim(), "studies?limit=1");
    key.set(input.value.trim());
    await navigate();
  };
  return [
    title("Sign in"),
    quiet("The first start of lfbench serve printed a lab key. It is kept until you close this tab."),
    form(enter, row(field("Lab key", input), element("button", { className: "main" }, "Sign in"))),
  ];
}

async function navigate() {
  const turn = (latest = {});
  const [pattern, page] = key.get() ? PAGES.find(([pattern]) => pattern.test(location.hash)) : [/()/, signIn];
  report();
  $("nav").hidden = !key.get();
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = (location.hash || "#submissions").startsWith(tab.hash) ? "page" : null;
  }
  try {
    const content = await page(location.hash.match(pattern)[1]);
    if (turn !== latest) return;
    $("main").replaceChildren(element("div", {}, content));
    document.title = `${$("h1").textContent} · lfbench`;
    ($("input[type=password]") ?? $("h1")).focus();
  } catch (error) {
    if (turn !== latest) return;
    $("main").replaceChildren();
    report(error);
  }
}

function signOut() {
  if (!key.get()) return;
  key.forget();
  navigate();
}

$("#sign-out").onclick = signOut;
addEventListener("signout", signOut);
addEventListener("hashchange", navigate);
navigate();
