// Each protocol's leaderboard.

import { all, ask } from "./gateway.js";
import { fixed, heading, link, quiet, table, title } from "./parts.js";

const percent = (value) => (value === null ? "n/a" : `${value > 0 ? "+" : ""}${value.toFixed(2)} %`);

function notes(entry) {
  const holds = { unverified: entry.verified, incomplete: entry.complete, private: entry.published };
  return Object.keys(holds).filter((mark) => !holds[mark]).join(", ");
}

function board({ protocol, anchor, metrics, entries }) {
  const rates = metrics.map((metric, place) => [`${metric}#`, (entry) => percent(entry.averages[place].bd_rate)]);
  const columns = {
    "Rank#": (entry) => entry.rank,
    From: (entry) => entry.owner,
    Condition: (entry) => link(`#submissions/${entry.submission}`, entry.condition),
    ...Object.fromEntries(rates),
    "Encode s#": (entry) => fixed(entry.encode_seconds, 2),
    "Decode s#": (entry) => fixed(entry.decode_seconds, 2),
    Notes: notes,
  };
  return [
    heading(protocol),
    quiet(`BD-rate against ${anchor}, averaged over the scenes. Negative is a saving.`),
    table(columns, entries, "No submission has ended yet."),
  ];
}

export async function leaderboard() {
  const names = (await all("protocols")).map(({ name }) => encodeURIComponent(name)).reverse();
  const boards = await Promise.all(names.map((name) => ask(`protocols/${name}/leaderboard`)));
  return [title("Leaderboard"), boards.length ? boards.map(board) : quiet("There is no protocol yet.")];
}
