import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { INVOICES, SHOP } from "../support/apps.ts";
import { scenarios } from "../support/stack.ts";
import { TASKS } from "../support/tasks.ts";

const scenario = scenarios();

// One snapshot serves every PHP version. Update it with: scripts/test tests/e2e/transcripts.test.ts -- -u
for (const { name, tokens = Infinity, perform } of TASKS) {
  scenario(name, async (s) => {
    await s.write(SHOP);
    await perform(s);
    const results = s.transcript.map(({ text }) => text).join("\n");
    assert.ok(encode(results).length <= tokens, `${encode(results).length} tokens`);
    const transcript = s.transcript.map(({ name, args, text }) =>
      `→ ${name} ${JSON.stringify(args)}\n${text}`
    ).join("\n\n")
      .replaceAll(`:${s.webPort}`, "")
      // Only from Xdebug 3.2.
      .replace(/\nreturned: .*/, "");
    const path = new URL(
      `transcripts/${name.toLowerCase().match(/\w+/g).slice(0, 6).join("-")}.txt`,
      import.meta.url,
    );
    if (Deno.args.includes("-u")) await Deno.writeTextFile(path, `${transcript}\n`);
    assert.equal(`${transcript}\n`, await Deno.readTextFile(path));
  });
}

// The README shows this one. Call numbers and caches differ between machines.
scenario("Where does this wrong total come from?", async (s) => {
  await s.write(INVOICES);
  const args = { url: s.url("invoice.php?id=7"), track: "0,00 EUR" };
  const text = await s.call("request", args);
  const transcript = `→ request ${JSON.stringify(args)}\n${text}\n`.replace(`:${s.webPort}`, "");
  const path = new URL("transcripts/where-does-this-wrong-total-come.txt", import.meta.url);
  if (Deno.args.includes("-u")) await Deno.writeTextFile(path, transcript);
  const comparable = (all) => all.replace(/#\d+|(?<=private php-fpm).*/g, "");
  assert.equal(comparable(transcript), comparable(await Deno.readTextFile(path)));
}, { only: ["local"] });
