import assert from "node:assert/strict";
import { has } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { startStack } from "../support/stack.ts";
import { Findings } from "./findings.ts";
import { usageOf } from "./usage.ts";

const GIGABYTE = 2 ** 30;
const FLOOD_SECONDS = 90;
/** Buffers that wait for the collector come and go. Keeping a tenth of the flood would pass this. */
const MAX_RISE_MB = 100;
const FLOOD = `<?php
$chunk = str_repeat(str_repeat('x', 63) . "\\n", 1024);
$end = time() + ${FLOOD_SECONDS};
for ($sent = 0; $sent < ($argv[1] ?? INF) && time() < $end;) {
  echo $chunk;
  if (($sent += strlen($chunk)) === ${GIGABYTE}) touch('gigabyte');
}
`;

/** Gives xdbg's memory from the launch until PHP has sent a gigabyte. */
async function watchFlood(stack, xdbg, [tool, args]) {
  const megabytes = [];
  const hasCome = () => Deno.remove(`${stack.inside}/gigabyte`).then(() => true, () => false);
  await xdbg.attempt(tool, { ...args, timeoutMs: 1 });
  await eventually(
    async () => {
      megabytes.push((await usageOf(xdbg.pid)).megabytes);
      return await hasCome();
    },
    "a gigabyte comes",
    FLOOD_SECONDS * 1000,
  );
  await eventually(async () => {
    const text = await xdbg.call("wait", { timeoutMs: 500 });
    return Number(/(\d+) bytes in all/.exec(text)?.[1]) >= GIGABYTE;
  }, "the result counts the whole gigabyte");
  return megabytes;
}

export async function soakFloods() {
  const findings = new Findings();
  await using stack = await startStack("local", { fastcgi: "fastcgi_max_temp_file_size 0;" });
  await stack.write({ "flood.php": FLOOD });
  const floods = {
    "a command that prints 1 GB": ["run_command", { command: `php flood.php ${GIGABYTE}` }],
    "a response that never ends": ["request", { url: stack.url("flood.php") }],
  };
  for (const [name, launch] of Object.entries(floods)) {
    await findings.attempt(name, async () => {
      await using xdbg = await stack.connect();
      await xdbg.call("request", { url: stack.url("version.php") });
      const { megabytes: before } = await usageOf(xdbg.pid);
      const during = await watchFlood(stack, xdbg, launch);
      has(await xdbg.call("stop"), /^stopped/);
      const middle = Math.ceil(during.length / 2);
      const peaks = [during.slice(0, middle), during.slice(-middle)].map((half) =>
        Math.max(...half)
      );
      findings.note(name, `${before} MB before, at most ${peaks.join(" and ")} in its two halves`);
      const rise = Math.max(...peaks) - before;
      assert.ok(rise <= MAX_RISE_MB, `memory rose by ${rise} MB`);
    });
  }
  return findings;
}
