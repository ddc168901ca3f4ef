import { has } from "../support/client.ts";
import { browse } from "../support/network.ts";
import { startStack, TARGETS } from "../support/stack.ts";

/** PHP halts for each of these statements on a later line than its first. */
const FILES = {
  "page.php": `<?php
require_once 'lib.php';
$page = [ // entry
    'size' => strlen('de'),
];
echo json_encode(options('de') + more()), opcache_is_script_cached(__DIR__ . '/lib.php');
`,
  "lib.php": `<?php
function options($code) {
    $options = [ // first
        'size' => strlen($code),
    ];
    return $options;
}
function more() {
    return [ // second
        'time' => time() > 0,
    ];
}
function unused() {
    return 1; // unused
}
`,
};

async function checkBreakpoints(stack) {
  await using xdbg = await stack.connect();
  const url = stack.url("page.php");
  has(await browse(url), "}1");
  for (let round = 0; round < 2; round++) {
    const breakpoints = [stack.at("page.php", "entry"), stack.at("lib.php", "first")];
    const log = [`${stack.at("lib.php", "unused")} unused`];
    has(await xdbg.call("request", { url, breakpoints, log }), "break at page.php:4");
    has(await xdbg.call("run"), "break at lib.php:4 in options");
    has(await xdbg.call("run", { to: stack.at("lib.php", "second") }), "lib.php:10 in more");
    has(await xdbg.call("run"), '{"size":2,"time":true}', "never hit: the file was loaded");
  }
  has(await xdbg.call("request", { url, record: "page.php" }), "recorded 4 steps");
}

for (const target of TARGETS) {
  Deno.test(`breakpoints hold in cached files that Xdebug never saw [${target}]`, async () => {
    await using stack = await startStack(target, { phpIni: "zend_extension=xdebug.so" });
    await stack.write(FILES);
    await stack.shell("touch -d @1700000000 page.php lib.php");
    await checkBreakpoints(stack);
  });

  Deno.test(`breakpoints hold in a preloaded file [${target}]`, async () => {
    await using stack = await startStack(target);
    await stack.write({ ...FILES, "page.php": "<?php echo json_encode(options('de'));" });
    await using xdbg = await stack.connect();
    const user = await stack.shell("id -un");
    const flags =
      `-d opcache.enable_cli=1 -d opcache.preload=lib.php -d opcache.preload_user=${user}`;
    const breakpoints = [stack.at("lib.php", "first")];
    const stop = await xdbg.call("run_command", { command: `php ${flags} page.php`, breakpoints });
    has(stop, "break at lib.php:4 in options");
  });
}
