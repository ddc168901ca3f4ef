import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { has } from "../support/client.ts";
import { eventually, freePort, isFree } from "../support/network.ts";
import { startStack } from "../support/stack.ts";
import { Findings } from "./findings.ts";
import { startRelay } from "./relay.ts";
import { MASTER_PAGE, STRIKES } from "./strikes.ts";
import { usageOf } from "./usage.ts";

// Its two files are the truth that xdbg's word is held against.
const PAGE = `<?php
$who = $_GET['who'] ?? $argv[1];
file_put_contents("$who.pid", getmypid());
usleep(20000);
usleep(20000); // stop
$step = 1; // next
usleep(40000);
touch("$who.finished");
echo $who;
`;
const TIMEOUT_MS = 1500;

const ROUND = fc.record({
  isCommand: fc.boolean(),
  /** The fault strikes `delayMs` after this call is sent: the launch, a step, an eval or the run. */
  during: fc.nat(3),
  delayMs: fc.nat(40),
  garbage: fc.uint8Array({ maxLength: 200 }),
});

/** Makes calls, times them against their deadline, and can cancel the one under way. */
function agentOf(xdbg) {
  let underWay;
  const agent = {
    latestMs: -Infinity,
    cancel: () => underWay.abort(),
    async ask(name, args = {}) {
      const { signal } = underWay = new AbortController();
      const timed = /^(status|detach)$/.test(name) ? args : { ...args, timeoutMs: TIMEOUT_MS };
      const startedAt = performance.now();
      try {
        return (await xdbg.attempt(name, timed, { signal })).text;
      } catch (error) {
        if (signal.aborted) return "cancelled";
        throw error;
      } finally {
        underWay = new AbortController();
        agent.latestMs = Math.max(agent.latestMs, performance.now() - startedAt - TIMEOUT_MS);
      }
    },
  };
  return agent;
}

function scriptOf(stack, who) {
  const path = `${stack.container ? stack.root : stack.inside}/${who}`;
  return {
    who,
    pid: () => Deno.readTextFile(`${path}.pid`).catch(() => ""),
    hasFinished: () => Deno.stat(`${path}.finished`).then(() => true, () => false),
  };
}

/** A command dials xdbg itself, unless it is sent through the relay. */
function launchOf({ stack, script: { who }, isCommand }, isRelayed = false) {
  const breakpoints = [stack.at("page.php", "stop")];
  if (!isCommand) return ["request", { url: stack.url(`page.php?who=${who}`), breakpoints }];
  const detour = isRelayed ? `XDEBUG_CONFIG=client_port=${stack.dbgPort} ` : "";
  return ["run_command", { command: `${detour}php page.php ${who}`, breakpoints }];
}

/** Asks, and fails on an answer that the script's own files contradict. */
async function askTruly({ agent, script, stack, told }, name, args = {}) {
  const text = await agent.ask(name, args);
  told.push(text);
  if (text.includes("script finished")) {
    assert.ok(await script.hasFinished(), "it said finished, but the script did not");
  }
  const place = /^break at (\S+)/.exec(text)?.[1];
  if (place) assert.ok(["stop", "next"].some((mark) => stack.at("page.php", mark) === place));
  if (text.includes("\n$who = ")) has(text, `$who = "${script.who}"`);
  return text;
}

async function debugThrough(round, { harms, isEarly, isSlow, strike }) {
  const calls = [
    launchOf(round, harms === "link" || harms === "silence"),
    ["step_over"],
    ["eval", { expression: "$who" }],
    ["run"],
  ];
  let striking = isEarly ? strike(round) : undefined;
  await striking;
  for (const [index, [name, args]] of calls.entries()) {
    if (isSlow && name === "run") await striking;
    if (index === round.during && !isEarly) {
      striking = sleep(round.delayMs).then(() => strike(round));
      striking.catch(() => {});
    }
    const text = await askTruly(round, name, args);
    if (!text.startsWith("break at") && text !== `"${round.script.who}"`) break;
  }
  await (striking ?? strike(round));
}

/** Does what the state calls for, as an agent would, until xdbg has nothing left. */
async function windUp(round, { harms }) {
  if (harms === "silence") await askTruly(round, "detach");
  for (let calls = 0; calls < 20; calls++) {
    const state = /^state: ([^,]+)/.exec(await round.agent.ask("status"))[1];
    if (state === "no session") return;
    await askTruly(round, state === "break" ? "run" : "wait");
  }
  assert.fail("the run never came to an end");
}

async function survive(round, fault) {
  const { relay, script, told, xdbg, xdbgPort } = round;
  {
    await using held = new AsyncDisposableStack();
    round.held = held;
    held.defer(relay.mend);
    await debugThrough(round, fault);
    await windUp(round, fault);
  }
  const wasRefused = told.some((text) => /is held by .*Stop its listening/.test(text));
  const mayNotHaveRun = wasRefused || (told[0] === "cancelled" && !await script.pid());
  if (fault.harms !== "php" && !mayNotHaveRun) {
    await eventually(script.hasFinished, "the script finishes");
  }
  if (fault.harms === "nothing") {
    assert.ok(!told.some((text) => text.includes("connection lost")), "the session was lost");
  }
  await eventually(
    () => relay.connections() === 0 && isFree(xdbgPort),
    "PHP and the port are free",
  );

  const next = scriptOf(round.stack, `${script.who}-next`);
  has(await xdbg.call(...launchOf({ ...round, script: next })), `$who = "${next.who}"`);
  has(await xdbg.call("run"), /^stopping: script finished/, next.who);
}

function gistOf(told) {
  const gists = ["cancelled", "connection lost", "detached", "private port", "were missed"];
  return [...gists, "script finished"].find((gist) => told.some((text) => text.includes(gist))) ??
    "failed to start";
}

/** `graceMs` is how long after its deadline a call may answer. */
export async function soakFaults({ seed, rounds, target, graceMs }) {
  const findings = new Findings();
  await using stack = await startStack(target);
  await stack.write({ "page.php": PAGE, "master.php": MASTER_PAGE });
  const xdbgPort = freePort();
  const hostname = stack.container ? "0.0.0.0" : "127.0.0.1";
  await using relay = startRelay({ hostname, port: stack.dbgPort, xdbgPort });
  await using xdbg = await stack.connect(["--dbg-port", `${xdbgPort}`]);
  const names = Object.keys(STRIKES);
  const gists = [];
  let latestMs = -Infinity;
  const draws = await fc.sample(ROUND, { seed, numRuns: rounds, unbiased: true });
  for (const [index, drawn] of draws.entries()) {
    if (findings.isHopeless) break;
    const name = names[index % names.length];
    const [agent, script, told] = [agentOf(xdbg), scriptOf(stack, `fault-${index}`), []];
    const label = `fault ${index} (${name}, ${drawn.delayMs} ms into call ${drawn.during} of a ${
      drawn.isCommand ? "command" : "request"
    })`;
    await findings.attempt(
      label,
      () =>
        survive({ ...drawn, stack, relay, xdbg, xdbgPort, agent, script, told }, STRIKES[name])
          .catch((error) => assert.fail([error.message, ...told].join("\n← "))),
    );
    findings.expect(agent.latestMs <= graceMs, `${label}: ${Math.round(agent.latestMs)} ms late`);
    latestMs = Math.max(latestMs, agent.latestMs);
    gists.push({ name, gist: gistOf(told) });
  }
  await findings.attempt(
    "leak",
    () =>
      eventually(async () => (await usageOf(xdbg.pid)).children === 0, "no child process is left"),
  );
  findings.expect(xdbg.stderr() === "", `xdbg logged: ${xdbg.stderr()}`);
  findings.expect(
    gists.some(({ gist }) => gist === "connection lost"),
    "no fault struck a session",
  );

  findings.note("faults", `${gists.length} on ${target}`);
  if (!stack.container) findings.note("no container", "the local FPM is restarted in its place");
  for (const [name, own] of Map.groupBy(gists, ({ name }) => name)) {
    const counts = [...Map.groupBy(own, ({ gist }) => gist)];
    findings.note(name, counts.map(([gist, { length }]) => `${length} ${gist}`).join(", "));
  }
  findings.note("latest answer", `${Math.round(latestMs)} ms after its deadline`);
  return findings;
}
