import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { SHOP } from "../support/apps.ts";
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
