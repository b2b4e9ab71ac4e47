// Requests to the gateway. Secrets travel in a header, never in an address.

export class Refusal extends Error {
  constructor(problem) {
    super(problem.detail);
    this.status = problem.status;
  }
}

/** The response. A Refusal will not pass by trying again; any other error may. */
export async function request(secret, path, { method = "GET", body, signal } = {}) {
  const response = await fetch(`v1/${path}`, {
    method,
    signal,
    cache: "no-store",
    headers: { Authorization: `Bearer ${encodeURIComponent(secret)}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return response;
  const problem = await response.json();
  throw response.status < 500 && problem.status ? new Refusal(problem) : new Error(problem.detail);
}
