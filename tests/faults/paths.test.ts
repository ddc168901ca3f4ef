import { dirname, join } from "node:path";
import { connect, has, lacks } from "../support/client.ts";
import { fakeEngine, snippetResult } from "../support/fake-engine.ts";
import { freePort } from "../support/network.ts";

const PRIVATE = "not-for-the-peer";

/** A project that PHP knows as /srv/app, with links to files of ours that lie outside it. */
async function layout() {
  const scratch = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-" }));
  const root = join(scratch, "app");
  const files = {
    "app/page.php": "<?php\n$a = 'in the project';\n",
    "outside/private.php": `<?php\n$a = '${PRIVATE}';\n`,
    "app2/private.php": `<?php\n$a = '${PRIVATE}';\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    await Deno.mkdir(dirname(join(scratch, name)), { recursive: true });
    await Deno.writeTextFile(join(scratch, name), text);
  }
  await Deno.symlink("../outside/private.php", join(root, "link.php"));
  await Deno.symlink("../outside", join(root, "linked"));
  return { scratch, root, [Symbol.asyncDispose]: () => Deno.remove(scratch, { recursive: true }) };
}

/** All that an agent is told when a peer stops in `uri`. It names no file itself. */
async function resultsFor({ root }, uri, answers = {}) {
  const port = freePort();
  await using xdbg = await connect(
    ["--dbg-port", `${port}`, "--docker-root", "/srv/app", "--container-exec", "env"],
    { cwd: root },
  );
  await xdbg.call("listen", { background: true });
  await using _ = await fakeEngine(port, { uri, lastLine: 3, answers });
  has(await xdbg.call("wait"), "break at");
  for (const tool of ["source", "stack", "context", "step_over", "status", "run", "source"]) {
    await xdbg.attempt(tool);
  }
  return xdbg.transcript.map(({ text }) => text).join("\n");
}

Deno.test("a project file that a peer names is shown", async () => {
  await using project = await layout();
  has(await resultsFor(project, "file:///srv/app/page.php"), "in the project");
});

const WAYS_OUT = {
  "..": () => "file:///srv/app/../outside/private.php",
  "an encoded ..": () => "file:///srv/app/%2e%2e%2Foutside/private.php",
  "a folder that begins like the root": () => "file:///srv/app2/private.php",
  "a link to a file": () => "file:///srv/app/link.php",
  "a link to a folder": () => "file:///srv/app/linked/private.php",
  "the host's own path": ({ scratch }) => `file://${scratch}/outside/private.php`,
  "a relative path": () => "../outside/private.php",
};

for (const [way, uriIn] of Object.entries(WAYS_OUT)) {
  Deno.test(`a peer gets no file outside the project shown through ${way}`, async () => {
    await using project = await layout();
    lacks(await resultsFor(project, uriIn(project)), PRIVATE);
  });
}

Deno.test("a peer that gives another real path for the root gets nothing outside it shown", async () => {
  await using project = await layout();
  const facts = snippetResult({ sapi: "cli", realFolders: [project.scratch] });
  const answers = { eval: ({ data }) => data.includes('"describe"') ? facts : undefined };
  const results = (file) => resultsFor(project, `file://${project.scratch}/${file}`, answers);
  has(await results("page.php"), "in the project");
  lacks(await results("outside/private.php"), PRIVATE);
  lacks(await results("link.php"), PRIVATE);
});
