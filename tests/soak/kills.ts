import assert from "node:assert/strict";
import { has } from "../support/client.ts";
import { browse, eventually, isFree } from "../support/network.ts";
import { startStack } from "../support/stack.ts";
import { REPOSITORY } from "../support/xdbg.ts";
import { Findings } from "./findings.ts";
import { isAlive } from "./usage.ts";

const PAGE = "<?php\n$who = $_GET['who'];\ntouch($who);\necho $who;\n";
const CASES = [
  { victim: "client", signal: "SIGKILL", sender: "browser" },
  { victim: "client", signal: "SIGKILL", sender: "xdbg" },
  { victim: "xdbg", signal: "SIGKILL", sender: "browser" },
  { victim: "xdbg", signal: "SIGKILL", sender: "xdbg" },
  { victim: "xdbg", signal: "SIGTERM", sender: "browser" },
  { victim: "xdbg", signal: "SIGHUP", sender: "browser" },
];

function startClient({ args, root }, calls) {
  const script = `${REPOSITORY}/tests/soak/doomed-client.ts`;
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", script, JSON.stringify({ args, cwd: root, calls })],
    cwd: REPOSITORY,
    stdin: "null",
    stdout: "piped",
  }).spawn();
  let printed = "";
  const reading = (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) printed += text;
  })();
  return {
    pid: child.pid,
    result: (index) => eventually(() => JSON.parse(printed.split("\n")[index]), "a call answers"),
    async [Symbol.asyncDispose]() {
      await child[Symbol.asyncDispose]();
      await reading;
    },
  };
}

/** Gives the time from the kill until PHP had finished. */
async function killDuringPause(stack, { victim, signal, sender }, who) {
  const url = stack.url(`page.php?who=${who}`);
  const breakpoints = ["page.php:3"];
  // Both ways keep the port bound during the pause.
  const calls = sender === "xdbg"
    ? [["request", { url, breakpoints, others: true }]]
    : [["listen", { background: true, breakpoints }], ["wait", {}]];
  await using client = startClient(stack, calls);
  const { pid } = await client.result(0);
  const page = sender === "browser" && browse(`${url}&XDEBUG_SESSION=1`).catch(String);
  has((await client.result(calls.length - 1)).text, "break at page.php:3");
  const hasFinished = () => Deno.stat(`${stack.inside}/${who}`).then(() => true, () => false);
  assert.ok(!await hasFinished() && !isFree(stack.dbgPort), "PHP is paused, and the port bound");

  const killedAt = performance.now();
  Deno.kill(victim === "client" ? client.pid : pid, signal);
  await eventually(hasFinished, "PHP finishes its request");
  const tookMs = performance.now() - killedAt;
  if (page) assert.equal(await page, `200 ${who}`);
  await eventually(() => isFree(stack.dbgPort), "the port is free");
  await eventually(async () => !await isAlive(pid), "xdbg exits");
  return tookMs;
}

export async function soakKills({ kills }) {
  const findings = new Findings();
  await using stack = await startStack("local");
  await stack.write({ "page.php": PAGE });
  const times = [];
  for (let index = 0; index < kills && !findings.isHopeless; index++) {
    const kill = CASES[index % CASES.length];
    await findings.attempt(JSON.stringify(kill), async () => {
      times.push(await killDuringPause(stack, kill, `kill-${index}`));
    });
  }
  findings.note("PHP finished, port free", `${times.length} of ${kills}`);
  findings.note("slowest release", `${Math.round(Math.max(...times))} ms`);
  return findings;
}
