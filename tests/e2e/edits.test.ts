import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { browse, eventually } from "../support/network.ts";
import { scenarios, startStack, TARGETS } from "../support/stack.ts";

const page = (word) =>
  `<?php
require 'lib.php';
file_put_contents(__DIR__ . '/runs.txt', 'x', FILE_APPEND);
echo 'entry-${word} ', word(), ' ', $_POST['note'] ?? '';
`;
const lib = (word) => `<?php\nfunction word() {\n    return 'lib-${word}'; // word\n}\n`;

/** OPcache leaves out a file that is younger than two seconds, so these are dated back. */
async function write(stack, files, secondsAgo) {
  await stack.write(files);
  const time = `@${Math.floor(Date.now() / 1000) - secondsAgo}`;
  await stack.shell(`touch -d ${time} ${Object.keys(files).join(" ")}`);
}

const UNCHECKED = "opcache.validate_timestamps=0";
const SETTINGS = {
  "a long revalidate_freq": { ini: "opcache.revalidate_freq=600" },
  "validate_timestamps off": { ini: UNCHECKED },
  "a locked revalidate_freq": { pool: "php_admin_value[opcache.revalidate_freq] = 600" },
  "validate_timestamps locked off": { pool: "php_admin_flag[opcache.validate_timestamps] = off" },
  "two versions under one timestamp": { ini: "opcache.file_update_protection=0", keepsTime: true },
};

for (const target of TARGETS) {
  for (const [name, { keepsTime, ...options }] of Object.entries(SETTINGS)) {
    if (target !== "local" && !options.ini) continue;
    Deno.test(`an edit is what runs, with ${name} [${target}]`, async () => {
      await using stack = await startStack(target, options);
      await using xdbg = await stack.connect();
      const edit = async (word, secondsAgo) => {
        const files = { "page.php": page(word), "lib.php": lib(word) };
        await write(stack, files, secondsAgo);
        if (keepsTime) await stack.shell("touch -d @1700000000 page.php lib.php");
      };
      const url = stack.url("page.php");
      await edit("one", 30);
      has(await browse(url), "entry-one lib-one");
      for (const [word, secondsAgo] of [["two", 20], ["six", 10]]) {
        await edit(word, secondsAgo);
        if (word === "two") has(await browse(url), "entry-one lib-one");
        await stack.shell("rm runs.txt");
        const outcome = await xdbg.call("request", { url, method: "POST", form: { note: "hi" } });
        has(outcome, `entry-${word} lib-${word} hi`);
        lacks(outcome, "tale");
        assert.equal(await stack.shell("cat runs.txt"), "x", "the script ran once");
        has(await browse(url), `entry-${word} lib-${word}`);
      }
      const stop = await xdbg.call("rerun", { breakpoints: [stack.at("lib.php", "word")] });
      has(stop, "break at lib.php:3");
    });
  }

  Deno.test(`without OPcache's functions, only the entry may be stale [${target}]`, async () => {
    await using stack = await startStack(target, { ini: `${UNCHECKED}\nopcache.restrict_api=/no` });
    const url = stack.url("page.php");
    await write(stack, { "page.php": page("one"), "lib.php": lib("one") }, 30);
    await using xdbg = await stack.connect();
    await browse(url);
    await stack.write({ "lib.php": lib("two") });
    const outcome = await xdbg.call("request", { url });
    has(outcome, "lib-two");
    lacks(outcome, "tale");
    await stack.write({ "page.php": page("two") });
    has(await xdbg.call("rerun"), "entry-one", "Perhaps stale: page.php. ");
  });
}

// Locally the "container" has a copy of the project, so a test can play the mount.
const copied = scenarios({ ini: UNCHECKED }, ["local"]);

copied("a request waits for an edit that is on its way through the mount", async (s) => {
  await write(s.stack, { "page.php": page("one"), "lib.php": lib("one") }, 30);
  has(await s.call("request", { url: s.url("page.php") }), "lib-one");
  await Deno.writeTextFile(`${s.root}/lib.php`, lib("two"));
  const outcome = s.call("rerun");
  await eventually(async () => /session \d/.test(await s.call("status")));
  await Deno.copyFile(`${s.root}/lib.php`, `${s.inside}/lib.php`);
  has(await outcome, "lib-two");
  lacks(await outcome, "tale");
});

copied("an edit that never reaches PHP is named, for requests and commands", async (s) => {
  await s.write({ "page.php": page("one"), "lib.php": lib("one") });
  await Deno.writeTextFile(`${s.root}/lib.php`, lib("two"));
  await Deno.utime(`${s.root}/lib.php`, new Date(), new Date(Date.now() - 60_000));
  const stale = "Stale: lib.php. PHP does not see the host's version";
  has(await s.call("request", { url: s.url("page.php") }), "lib-one", stale);
  has(await s.call("run_command", { command: "php page.php" }), "lib-one", stale);
  await s.write({ "lib.php": lib("two") });
  lacks(await s.call("rerun"), "tale");
});

copied("a browser's request runs an edit too, or names its stale entry script", async (s) => {
  await write(s.stack, { "seen.php": page("one"), "lib.php": lib("one") }, 30);
  await browse(s.url("seen.php"));
  await write(s.stack, { "seen.php": page("two"), "lib.php": lib("two") }, 20);
  await s.call("listen", { background: true });
  const visit = () => browse(s.url("seen.php"), { cookie: "XDEBUG_SESSION=1" });
  has(await visit(), "entry-one lib-two");
  has(await s.call("status"), "Stale: seen.php. ");
  has(await visit(), "entry-two lib-two");
  lacks(await s.call("status"), "tale");
});

copied("a command's cache on disk is passed over", async (s) => {
  await write(s.stack, { "job.php": page("one"), "lib.php": lib("one") }, 30);
  const cache = "-d opcache.enable_cli=1 -d opcache.file_cache=$PWD -d opcache.file_cache_only=1";
  const command = `php ${cache} job.php`;
  await s.shell(command);
  await write(s.stack, { "lib.php": lib("two") }, 20);
  has(await s.shell(command), "lib-one");
  has(await s.call("run_command", { command: command.replace("$PWD", s.inside) }), "lib-two");
});
