import assert from "node:assert/strict";
import { PathMap } from "../../src/project/paths.ts";
import { MAX_PARSED_LINES, SourceFiles } from "../../src/project/source.ts";

Deno.test("the oldest syntax trees are forgotten, and plain texts are kept", async () => {
  const host = Deno.realPathSync(await Deno.makeTempDir({ prefix: "xdbg-" }));
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => Deno.remove(host, { recursive: true }));
  for (const name of ["plain", "old", "new", "last"]) {
    await Deno.writeTextFile(`${host}/${name}.php`, `<?php${"\n".repeat(0.6 * MAX_PARSED_LINES)}`);
    await Deno.utime(`${host}/${name}.php`, 1000, 1000);
  }
  const files = new SourceFiles({
    paths: new PathMap({ root: host, mappings: [{ host, container: "/app" }], showRelative: true }),
  });
  const read = (name) => files.onHost(`/app/${name}.php`);
  const [plain, old, recent] = ["plain", "old", "new"].map(read);
  await Promise.all([old.syntax(), recent.syntax()]);
  read("last");
  assert.ok(read("plain") === plain && read("new") === recent);
  assert.ok(read("old") !== old);
});
