// What Xdebug 3.5 sends. No test image has that version.
import assert from "node:assert/strict";
import { entriesOf } from "../../src/dbgp/value.ts";
import { parseXml } from "../../src/dbgp/xml.ts";
import { Layout } from "../project/layout.ts";
import { connect, has, lacks } from "../support/client.ts";
import { fakeEngine, stringProperty } from "../support/fake-engine.ts";
import { freePort } from "../support/network.ts";

Deno.test("Xdebug's own path mapping is switched off", async () => {
  using layout = new Layout({ "page.php": "<?php\n$a = 'in the project';\n" });
  const port = freePort();
  const flags = ["--dbg-port", `${port}`, "--docker-root", "/srv/app", "--container-exec", "env"];
  await using xdbg = await connect(flags, { cwd: layout.root });
  await xdbg.call("listen", { background: true });
  let uri = "file:///home/me/shop/page.php";
  await using _ = await fakeEngine(port, {
    uri: () => uri,
    version: "3.5.3",
    answers: {
      eval({ data }) {
        if (!data.includes('ini_set("xdebug.path_mapping","0")')) return '<property type="null"/>';
        uri = "file:///srv/app/page.php";
        return stringProperty("", "/srv/app/page.php");
      },
    },
  });
  has(await xdbg.call("wait"), "break at page.php:2", "in the project");
  lacks(await xdbg.call("status"), "/home/me");
});

Deno.test("a lazy ghost, of which the engine tells nothing, is not taken for an empty object", () => {
  const reply = '<response><property name="$order" type="object" facet="lazy-ghost"/></response>';
  assert.equal(entriesOf(parseXml(reply))[0].value.omission, "lazy");
});
