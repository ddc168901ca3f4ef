import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { IMAGES } from "../support/docker.ts";
import { browse } from "../support/network.ts";
import { output } from "../support/stack.ts";
import { assertGone, connectTracing, startSite } from "./sites.ts";

const FILES = {
  "index.php": `<?php
$word = strrev('pohs');
file_put_contents(__DIR__ . '/runs', 'x', FILE_APPEND);
file_put_contents(__DIR__ . '/folder', get_cfg_var('xdbg.folder'));
echo $word, ' as ', posix_geteuid(), ' ', $_SERVER['REQUEST_URI'], $GLOBALS['first'] ?? '';
`,
  "first.php": "<?php\n$first = ' after the prepended file';\n",
};

/** Traces one request, and asserts that the application ran once and left nothing. */
async function assertTraced(site, xdbg, kind = "php-fpm") {
  const text = await xdbg.call("request", { url: site.url("index.php"), trace: true });
  has(text, "HTTP 200", `(private ${kind}`);
  has(await xdbg.lastTrace(), "\t$word = 'shop'", "TRACE END");
  assert.equal(await site.shell("cat runs; rm runs"), "x");
  await assertGone(site, await site.shell("cat folder"));
  return await xdbg.call("output", { stream: "body" });
}

Deno.test("a pool that clears XDEBUG_MODE, and confines PHP to its folder, is traced", async () => {
  const pool = "clear_env = yes\nphp_admin_value[open_basedir] = /tmp/xdbg-none:${SCRATCH}/../box";
  await using site = await startSite("local", { files: FILES, pool });
  await using xdbg = await connectTracing(site);
  await assertTraced(site, xdbg);
  has(await xdbg.call("doctor", { url: site.url("index.php") }), /✓ tracing .* private php-fpm/);
  assert.equal(await site.shell("ls runs 2>/dev/null || true"), "");
});

Deno.test("where PHP may start no process", async (t) => {
  const pool = "php_admin_value[disable_functions] = proc_open,exec,ini_set";
  await using site = await startSite("local", { files: FILES, pool });

  await t.step("the exec prefix starts the private server", async () => {
    await using xdbg = await connectTracing(site);
    await assertTraced(site, xdbg);
  });

  await t.step("failing that, the request runs as usual, and the fix is given", async () => {
    const exec = `cd ${site.inside} && env PATH=${site.root}/bin`;
    await Deno.mkdir(`${site.root}/bin`);
    await Deno.symlink("/bin/sh", `${site.root}/bin/sh`);
    await using xdbg = await connectTracing(site, ["--container-exec", exec]);
    const url = site.url("index.php");
    const text = await xdbg.call("request", { url, trace: true });
    has(text, "HTTP 200", "shop as", "not traced", "disable_functions forbids proc_open");
    has(text, "xdebug.mode=debug,trace", "xdebug.start_with_request=trigger");
    assert.equal(await site.shell("cat runs"), "x");
    has(await xdbg.fail("profile", { url }), "xdebug.mode=debug,profile");
  });
});

Deno.test("with the advised settings, only xdbg's requests write, and no file stays", async () => {
  const ini = "xdebug.start_with_request=trigger\nxdebug.output_dir=${SCRATCH}/output";
  await using site = await startSite("local", { files: FILES, ini, mode: "debug,trace,profile" });
  await site.shell("mkdir ../run/output");
  await using xdbg = await connectTracing(site);
  const url = site.url("index.php");
  await browse(url);
  await xdbg.call("request", { url });
  lacks(await xdbg.call("request", { url, trace: true }), "private", "not traced");
  has(await xdbg.lastTrace(), "\t$word = 'shop'", "TRACE END");
  assert.equal(await site.shell("ls ../run/output"), "");
});

Deno.test("a script that connects in mid-run is never run again", async () => {
  const late =
    "<?php file_put_contents(__DIR__ . '/runs', 'x', FILE_APPEND);\nxdebug_break();\necho 'end';";
  await using site = await startSite("local", { files: { "late.php": late } });
  await using xdbg = await connectTracing(site);
  await xdbg.call("listen", { background: true, trace: true });
  const page = browse(site.url("late.php"));
  has(await xdbg.call("wait"), "late.php:3");
  has(await xdbg.call("run"), "not traced", "had begun before it connected");
  assert.equal(await page, "200 end");
  assert.equal(await site.shell("cat runs"), "x");
});

Deno.test("a preload script and a .user.ini apply in the private server", async () => {
  const files = {
    "uses.php": "<?php echo preloaded(), ' ', ini_get('upload_max_filesize'), $first;",
    ".user.ini": "auto_prepend_file=first.php\nupload_max_filesize=77M\n",
  };
  const preload = await Deno.makeTempFile({ prefix: "xdbg-", suffix: ".php" });
  await Deno.writeTextFile(preload, "<?php function preloaded() { return 'preloaded'; }");
  await Deno.chmod(preload, 0o644);
  try {
    await using site = await startSite("local", {
      files: { ...FILES, ...files },
      ini: `opcache.preload=${preload}\nopcache.preload_user=nobody`,
      fastcgi: "fastcgi_param DOCUMENT_ROOT $document_root;",
    });
    await using xdbg = await connectTracing(site);
    const text = await xdbg.call("request", { url: site.url("uses.php"), trace: true });
    has(text, "preloaded 77M after the prepended file", "(private php-fpm");
    lacks(text, "other connection");
  } finally {
    await Deno.remove(preload);
  }
});

Deno.test("php -S stands in for a server that cannot be copied, and the result says so", async () => {
  const ini = "disable_functions=apache_get_modules";
  await using site = await startSite("apache", { files: FILES, ini });
  await using xdbg = await connectTracing(site);
  has(await assertTraced(site, xdbg, "php -S; PHP_SAPI was not apache2handler"), " /index.php");
});

const SERVERS = [
  ["apache", "Apache", { ini: 'auto_prepend_file="ROOT/first.php"' }, "first.php:2"],
  ["php -S", "php -S", {}, "index.php:2"],
  [
    "php -S",
    "php -S",
    { config: "index.php", ini: "opcache.file_update_protection=0" },
    "index.php:2",
  ],
];

for (const [server, kind, options, entry] of SERVERS) {
  Deno.test(`a private ${kind} serves only its run, with ${JSON.stringify(options)}`, async () => {
    await using site = await startSite(server, { files: FILES, ...options });
    await site.shell("rm -f runs");
    await using xdbg = await connectTracing(site);
    const url = site.url("index.php?ours");
    const stop = await xdbg.call("request", { url, trace: true, stopOnEntry: true });
    has(stop, entry);
    lacks(await xdbg.call("status"), "prepend.php");
    const folder = /\/tmp\/xdbg-[\w-]+/.exec(
      await xdbg.call("eval", { expression: "get_cfg_var('xdbg.folder')" }),
    )[0];
    const settings = await site.shell(
      `cat ${folder}/apache.conf 2>/dev/null || pgrep -af '${folder}/[p]hp.ini'`,
    );
    const port = Number(/(?:Listen|-S) 127\.0\.0\.1:(\d+)/.exec(settings)[1]);
    using stranger = await Deno.connect({ hostname: "127.0.0.1", port });
    await stranger.write(new TextEncoder().encode("GET /index.php?theirs HTTP/1.0\r\n\r\n"));
    has(await xdbg.call("run"), "HTTP 200", "/index.php?ours");
    lacks(await new Response(stranger.readable).text().catch(() => ""), "shop as");
    assert.equal(await site.shell("cat runs"), "x");
    if (server === "apache") {
      has(await xdbg.call("output", { stream: "body" }), "after the prepended file");
    }
    await assertGone(site, folder);
  });
}

for (const image of IMAGES.slice(-1)) {
  Deno.test(`a request is traced in a container that the exec prefix does not name`, async () => {
    const pool = "user = www-data\nlisten.mode = 0666";
    await using site = await startSite(image, { files: FILES, pool });
    const mount = ["-v", `${site.root}:${site.inside}`, "-w", site.inside];
    const other = await output(["docker", "run", "-d", "--init", ...mount, image, "sleep", "120"]);
    try {
      await using xdbg = await connectTracing(site, ["--container-exec", `docker exec ${other}`]);
      has(await assertTraced(site, xdbg), "shop as 33 ");
      for (const kind of ["time", "calls"]) {
        has(await xdbg.call("profile", { kind, filter: "strrev" }), /strrev.* index.php:2/);
      }
      has(await xdbg.call("profile", { kind: "coverage" }), "index.php all ran");
    } finally {
      await output(["docker", "rm", "-f", other]);
    }
  });

  Deno.test("root's exec prefix starts the private server as the pool's user", async () => {
    const pool = "user = www-data\nlisten.mode = 0666\n" +
      "php_admin_value[disable_functions] = proc_open";
    await using site = await startSite(image, { files: FILES, pool });
    await using xdbg = await connectTracing(site);
    has(await assertTraced(site, xdbg), "shop as 33 ");
  });
}
