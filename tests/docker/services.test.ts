import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { connect, has, lacks } from "../support/client.ts";
import { IMAGES, removeMounted } from "../support/docker.ts";
import { eventually, freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";

const IMAGE = IMAGES.at(-1);
const [shopPort, billingPort, dbgPort] = [freePort(), freePort(), freePort()];

function php(start, more) {
  return {
    image: IMAGE,
    command: "php -S 0.0.0.0:80",
    working_dir: "/var/www/html",
    stop_signal: "SIGKILL",
    extra_hosts: ["host.docker.internal:host-gateway"],
    environment: {
      XDEBUG_MODE: "debug",
      XDEBUG_CONFIG: `client_host=host.docker.internal client_port=${dbgPort} log_level=0`,
    },
    ...start && { command: `php -d xdebug.start_with_request=${start} -S 0.0.0.0:80` },
    ...more,
  };
}

const FILES = {
  "compose.yaml": JSON.stringify({
    services: {
      shop: php("trigger", {
        volumes: ["./shop:/var/www/html", "./lib:/opt/lib"],
        ports: [`127.0.0.1:${shopPort}:80`],
      }),
      billing: php("yes", {
        volumes: ["./billing:/var/www/html", "./lib:/usr/lib/shared"],
        ports: [`127.0.0.1:${billingPort}:80`],
      }),
      queue: php("", {
        command: "sleep 600",
        volumes: ["./shop:/srv/jobs"],
        working_dir: "/srv/jobs",
      }),
    },
  }),
  "xdbg.json": '{"service": "shop"}',
  "shop/index.php": `<?php
require '/opt/lib/money.php';
$order = 'order ' . cents(7);
echo file_get_contents('http://billing/'), " for $order";
`,
  "shop/dispatch.php": "<?php touch(__DIR__ . '/mail.job'); echo 'queued';",
  "shop/worker.php": `<?php
while (true) {
    foreach (glob('*.job') as $job) {
        unlink($job);
    }
    usleep(50000);
}
`,
  "billing/index.php": `<?php
require '/usr/lib/shared/money.php';
$invoice = 'invoice ' . cents(9);
echo $invoice;
`,
  "billing/bin/fail.php": "<?php\n$rate = 0;\necho getcwd(), intdiv(1, $rate);\n",
  "lib/money.php": "<?php\nfunction cents($euros) {\n    return $euros * 100;\n}\n",
};

let root;
const compose = (...words) => output(["docker", "compose", ...words], { cwd: root });
const serves = () =>
  eventually(async () => {
    const response = await fetch(`http://127.0.0.1:${shopPort}/`, {
      headers: { connection: "close" },
    });
    return (await response.text()).includes("invoice 900");
  }, "both services answer");

if (IMAGE) {
  Deno.test.beforeAll(async () => {
    root = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-services-" }));
    for (const [name, text] of Object.entries(FILES)) {
      await Deno.mkdir(dirname(join(root, name)), { recursive: true });
      await Deno.writeTextFile(join(root, name), text);
    }
    await compose("up", "-d");
    await serves();
  });
  Deno.test.afterAll(async () => {
    await compose("down");
    await removeMounted(root);
  });
}

function test(name, body, flags = []) {
  Deno.test({ name, ignore: !IMAGE }, async () => {
    await using xdbg = await connect(["--dbg-port", `${dbgPort}`, ...flags], { cwd: root });
    await body(xdbg);
  });
}

const SHOP = { url: `http://127.0.0.1:${shopPort}/`, others: true };

test("a request stops in the service that it calls, beside that one's own source", async (x) => {
  const first = await x.call("request", {
    ...SHOP,
    breakpoints: ["shop/index.php:4", "billing/index.php:4"],
  });
  has(first, "shop/index.php:4", '$order = "order 700"');
  const second = await x.call("run");
  has(second, "billing/index.php:4", "echo $invoice;", '$invoice = "invoice 900"');
  lacks(second, "$order");
  has(await x.call("source"), "billing/index.php", "cents(9)");
  has(await x.call("run"), "invoice 900 for order 700");
});

test("a breakpoint in one service's file does not stop another's at the same path", async (x) => {
  const url = `http://127.0.0.1:${billingPort}/`;
  has(
    await x.call("request", { url, breakpoints: ["shop/index.php:4"] }),
    "HTTP 200",
    "invoice 900",
  );
});

test("a file that two services mount under different paths is one file", async (x) => {
  const outcome = await x.call("request", { ...SHOP, log: ["lib/money.php:3 euros={$euros}"] });
  has(outcome, "euros=7", "euros=9");
  has(await x.call("request", { ...SHOP, breakpoints: ["cents"] }), "$euros = 7");
  has(await x.call("run"), "$euros = 9", "lib/money.php:3");
  has(await x.call("stack"), "billing/index.php:3");
});

test("a service that was made anew is still known", async (x) => {
  const launch = { url: `http://127.0.0.1:${billingPort}/`, breakpoints: ["billing/index.php:4"] };
  has(await x.call("request", launch), "echo $invoice;");
  await x.call("run");
  await compose("up", "-d", "--force-recreate", "billing");
  await serves();
  has(await x.call("rerun"), "billing/index.php:4", "echo $invoice;");
});

test("a command runs in the service that it names, with that one's paths", async (x) => {
  const outcome = await x.call("run_command", {
    command: "php fail.php",
    service: "billing",
    cwd: "billing/bin",
  });
  has(outcome, "DivisionByZeroError", "billing/bin/fail.php:3", "$rate = 0", "/var/www/html/bin");
  lacks(outcome, "shop/");
  has(await x.call("run_command", { command: "php index.php", service: "shop" }), "order 700");
});

test("paths follow the service also when the prefix and the root are given", async (x) => {
  const launch = {
    command: "php index.php",
    service: "billing",
    breakpoints: ["billing/index.php:4"],
  };
  has(await x.call("run_command", launch), "billing/index.php:4", '$invoice = "invoice 900"');
}, ["--container-exec", "docker compose exec -T shop", "--docker-root", "/repository"]);

test("a worker in another service stops in the job of a request, and ends with stop", async (x) => {
  await x.call("run_command", { command: "php worker.php", service: "queue", background: true });
  const url = `http://127.0.0.1:${shopPort}/dispatch.php`;
  const first = await x.call("request", { url, breakpoints: ["shop/worker.php:4"] });
  const stop = first.includes("break at") ? first : await x.call("wait");
  has(stop, "break at shop/worker.php:4", '$job = "mail.job"');
  await x.call("stop");
  await eventually(
    async () => !(await compose("top", "queue")).includes("worker.php"),
    "the worker has ended",
  );
});

test("an unknown or stopped service is refused, and the paused script lives on", async (x) => {
  await x.call("request", { ...SHOP, breakpoints: ["shop/index.php:4"] });
  has(await x.fail("run_command", { command: "id", service: "biling" }), 'Did you mean "billing"?');
  await compose("stop", "queue");
  has(
    await x.fail("run_command", { command: "id", service: "queue" }),
    "not running",
    "up -d queue",
  );
  assert.match(await x.call("property_get", { name: "$order" }), /order 700/);
});
