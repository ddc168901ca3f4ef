import assert from "node:assert/strict";
import plugin from "../../scripts/lint-layers.ts";
import { inProject } from "../project/php-engine.ts";

/** What the rule says of a `src/` in which each file imports the given paths. */
async function problemsOf(imports: Record<string, string[]>, form = 'import "PATH";') {
  const files = Object.entries(imports).map((
    [name, paths],
  ) => [`src/${name}`, paths.map((path) => form.replace("PATH", path)).join("\n")]);
  let problems;
  await inProject({ "deno.json": "{}", ...Object.fromEntries(files) }, (root) => {
    problems = files.flatMap(([name, text]) => Deno.lint.runPlugin(plugin, `${root}/${name}`, text))
      .map(({ message }) => message);
    return Promise.resolve();
  });
  return problems;
}

Deno.test("imports point down the table of layers, in every form", async () => {
  assert.deepEqual(await problemsOf({ "tools/a.ts": ["../php/b.ts", "../c.ts", "zod"] }), []);
  for (
    const form of [
      'import type { A } from "PATH";',
      'export * from "PATH";',
      'export { a } from "PATH";',
      'await import("PATH");',
    ]
  ) {
    assert.deepEqual(await problemsOf({ "php/a.ts": ["../host/b.ts"] }, form), [
      "php may not import host: it is not below",
    ]);
  }
  assert.match((await problemsOf({ "trace/a.ts": ["../frameworks/b.ts"] }))[0], /not below/);
  assert.match((await problemsOf({ "a.ts": ["./php/b.ts"] }))[0], /not below/);
  assert.match((await problemsOf({ "cli/a.ts": ["../utils/b.ts"] }))[0], /utils is no layer/);
});

Deno.test("other layers import only api.ts and debugger.ts of the debugger", async () => {
  const paths = ["api.ts", "debugger.ts", "api/stop.ts", "events.ts"];
  assert.deepEqual(
    await problemsOf({ "tools/a.ts": paths.map((path) => `../debugger/${path}`) }),
    Array(2).fill("tools may import only api.ts and debugger.ts of debugger"),
  );
});

Deno.test("a cycle of files or of folders is refused at any depth", async () => {
  const files = { "host/a.ts": ["./b.ts"], "host/b.ts": ["./c.ts"], "host/c.ts": ["./a.ts"] };
  assert.equal(
    (await problemsOf(files, 'import type { A } from "PATH";'))[0],
    "this import closes a cycle: host/a.ts → host/b.ts → host/c.ts → host/a.ts",
  );
  assert.deepEqual(await problemsOf({ ...files, "host/c.ts": [] }), []);
  const folders = { "php/x/a/one.ts": ["../b/one.ts"], "php/x/b/two.ts": ["../a/deep/two.ts"] };
  assert.equal(
    (await problemsOf(folders))[0],
    "this import closes a cycle: php/x/a → php/x/b → php/x/a",
  );
});
