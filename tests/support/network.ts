import assert from "node:assert/strict";
import { poll } from "../../src/deadline.ts";

const handedOut = new Set();

/** From below the ephemeral range: while xdbg has let go of it, no outgoing connection may take it. */
export function freePort() {
  for (;;) {
    // `fetch` refuses port 10080.
    const port = 10_100 + Math.floor(Math.random() * 22_000);
    if (!handedOut.has(port) && isFree(port)) return handedOut.add(port) && port;
  }
}

export function isFree(port, hostname = "0.0.0.0") {
  try {
    Deno.listen({ port, hostname }).close();
    return true;
  } catch {
    return false;
  }
}

/** Polls until `check` gives something truthy. The bound is generous: this is no test of speed. */
export async function eventually(check, what = String(check), timeoutMs = 60_000) {
  let thrown = "";
  const attempt = () =>
    Promise.resolve().then(check).catch((error) => void (thrown = `: ${error}`));
  return await poll(attempt, { timeoutMs }, 10) ?? assert.fail(`never came true: ${what}${thrown}`);
}

/** A request that xdbg did not send. */
export async function browse(url, headers = {}) {
  const response = await fetch(url, {
    headers: { connection: "close", ...headers },
    signal: AbortSignal.timeout(30_000),
  });
  return `${response.status} ${await response.text()}`;
}
