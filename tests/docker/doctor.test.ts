import assert from "node:assert/strict";
import { join } from "node:path";
import { HOST_GATEWAY, QUICK, SERVICE, Shop } from "../doctor/shop.ts";
import { applyFix, assertPasses, report } from "../doctor/support.ts";
import { connect, has, lacks } from "../support/client.ts";
import { IMAGES } from "../support/docker.ts";
import { freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";

const IMAGE = IMAGES.at(-1);
// Only the lab's network is ours to put a firewall into.
const HAS_FIREWALL = Deno.env.get("DOCKER_LAB") === "1" &&
  await output(["nft", "list", "tables"]).then(() => true, () => false);

let shop;
Deno.test.beforeAll(() => {
  if (IMAGE) shop = new Shop(IMAGE);
});
Deno.test.afterAll(() => shop?.[Symbol.asyncDispose]());

function test(name, fn, ignore = false) {
  Deno.test({ name, ignore: ignore || !IMAGE, fn });
}

function doctor({ on = shop, url = on.url, flags = [], cwd = on.root } = {}) {
  return report(["--dbg-port", `${on.dbgPort}`, ...url ? ["--url", url] : [], ...flags], { cwd });
}

/** The doctor names the cause; its fix is applied to the letter; the doctor passes. */
async function cures(check, expected, options = {}) {
  const { cause, text } = await doctor(options);
  assert.equal(cause?.check, check, text);
  has(cause.message, ...expected);
  await applyFix(cause, shop.root);
  await shop.ready();
  assertPasses(await doctor({ ...options, url: options.url || shop.url }));
  return cause;
}

/** A launch that gets no connection names the cause. Its look is brief, so a busy machine may need another. */
async function launchNames(tool, args, ...expected) {
  await using xdbg = await connect(["--dbg-port", `${shop.dbgPort}`], { cwd: shop.root });
  let text = "";
  for (let tries = 0; tries < 8 && !text.includes(expected[0]); tries++) {
    text = await xdbg.fail(tool, args);
  }
  has(text, ...expected);
  lacks(text, "A worker that was started earlier");
}

for (const image of IMAGES) {
  test(`a sound set-up passes, runs none of the application and leaves nothing [${image}]`, async () => {
    await using own = new Shop(image);
    const ini = `${own.ini}xdebug.mode=off\nxdebug.start_with_request=trigger\n`;
    await own.up({ ini, fpmPrefix: "XDEBUG_MODE=develop,debug " });
    const traces = () =>
      own.sh(
        `docker compose exec -T ${SERVICE} sh -c 'find /tmp /srv -type f | sort; pgrep -x php; true'`,
      );
    const before = await traces();
    assertPasses(await doctor({ on: own }));
    const withoutUrl = await doctor({ on: own, url: "" });
    assertPasses(withoutUrl, { requests: false });
    has(withoutUrl.text, "PHP-FPM's mode is develop,debug (from the variable XDEBUG_MODE)");
    assert.equal(await traces(), before);
  });
}

test("a host name that Docker does not define gets the lines for the Compose file", async () => {
  await shop.up({ service: { extra_hosts: [] } });
  await launchNames(
    "request",
    { url: shop.url },
    "does not resolve",
    ...HOST_GATEWAY,
  );
  await cures("callback", ["host.docker.internal", "the name does not resolve"]);
});

test(
  "a firewall that drops the callback gets a rule for the containers' subnet alone",
  async () => {
    await shop.up();
    await shop.sh(
      `nft 'add table inet guard; add chain inet guard door { type filter hook input priority 0; }; ` +
        `add rule inet guard door tcp dport ${shop.dbgPort} drop'`,
    );
    try {
      const { fix } = await cures("callback", ["the connection times out"]);
      const subnet = await shop.sh(
        "docker network inspect $(docker network ls -q --filter name=xdbg-shop) " +
          "--format '{{(index .IPAM.Config 0).Subnet}}'",
      );
      has(fix[0].command, `saddr ${subnet} tcp dport ${shop.dbgPort} accept`);
    } finally {
      await shop.sh("nft delete table inet guard");
    }
  },
  !HAS_FIREWALL,
);

test("a wrong client_host is refused, and the address that a callback proves is proposed", async () => {
  await shop.up({ ini: shop.ini.replace("host.docker.internal", "db") });
  await cures("callback", [
    "the connection is refused",
    "from docker/ini/debug.ini",
    "A callback to host.docker.internal got through",
    /Docker/,
  ]);
});

test("an image whose Xdebug was never configured is brought to work by the fixes alone", async () => {
  await shop.up({ ini: "", service: { extra_hosts: [] } });
  for (
    const expected of ["localhost is the container itself", "mode is develop", "dials port 9003"]
  ) {
    const { cause } = await doctor({ url: "" });
    has(cause.message, expected);
    await applyFix(cause, shop.root);
    await shop.ready();
  }
  assertPasses(await doctor());
});

test("discover_client_host behind a proxy breaks requests, while commands work", async () => {
  await shop.up({
    pool: "php_admin_flag[xdebug.discover_client_host] = on\n" +
      "php_admin_value[xdebug.client_host] = localhost",
  });
  await cures("server", ["web server's PHP", "from docker/pool.conf", "it finds the proxy"]);
});

test("XDEBUG_MODE=off for FPM alone is found, also without a URL, and traced to its line", async () => {
  await shop.up({ fpmPrefix: "XDEBUG_MODE=off " });
  await launchNames(
    "request",
    { url: shop.url },
    "from the variable XDEBUG_MODE",
    "docker/start.sh",
  );
  await cures("server", ["web server's Xdebug mode is off", "from the variable XDEBUG_MODE"], {
    url: "",
  });
});

test("XDEBUG_MODE=off for the container beats the ini file, and spares xdbg's commands", async () => {
  await shop.up({ service: { environment: { XDEBUG_MODE: "off" } } });
  const { fix } = await cures("server", ["from the variable XDEBUG_MODE"]);
  assert.equal(fix[0].file, "compose.yaml");
});

test("Xdebug 2's settings and keys that XDEBUG_CONFIG ignores get their replacements", async () => {
  await shop.up({
    ini: "xdebug.remote_enable=1\nxdebug.remote_port=9000\n",
    service: { environment: { XDEBUG_CONFIG: "remote_host=host.docker.internal idekey=ide" } },
  });
  await cures("legacy", [
    "remote_enable, remote_port",
    "remote_host in XDEBUG_CONFIG",
    "port 9003",
  ]);
});

test("a Compose file that publishes the port is told to drop it", async () => {
  const ports = [`127.0.0.1:${shop.webPort}:80`, `${shop.dbgPort}:${shop.dbgPort}`];
  await shop.up({ service: { ports } });
  await cures("port", [`${SERVICE} publishes port ${shop.dbgPort}`]);
});

test("a wrong --docker-root gets the right one", async () => {
  await shop.up();
  const { cause } = await doctor({ flags: ["--docker-root", "/var/www/html"] });
  has(cause.message, "maps to /var/www/html/", "does not exist there");
  const flags = /--docker-root \S+/.exec(cause.fix[0].text)[0].split(" ");
  assert.deepEqual(flags, ["--docker-root", "/srv"]);
  assertPasses(await doctor({ flags }));
});

test("a root that is a symlink on both sides just works", async () => {
  await shop.up({ code: "releases/1", web: "current" });
  await Deno.symlink("releases/1", join(shop.root, "current"));
  const flags = ["--local-root", "current", "--docker-root", "/srv/current"];
  assertPasses(await doctor({ flags }));
});

test("a web server in a service of its own is examined and mended there", async () => {
  const port = freePort();
  const web = {
    image: IMAGE,
    ...QUICK,
    command: "php -S 0.0.0.0:80 -t /srv/public",
    volumes: [".:/srv"],
    ports: [`127.0.0.1:${port}:80`],
    environment: { PHP_INI_SCAN_DIR: ":/srv/docker/ini" },
  };
  await shop.up({ more: { web } });
  const options = { url: `http://127.0.0.1:${port}/`, flags: ["--service", SERVICE] };
  const { fix } = await cures("server", ["web server's PHP", "does not resolve"], options);
  assert.ok(fix[0].add.includes("  web:"));
  assert.equal(await shop.sh("ls public"), "index.php");
});

test("a stopped service is named, with the command that starts it", async () => {
  await shop.up();
  await shop.sh(`docker compose stop ${SERVICE}`);
  await cures("runtime", ["it is not running"]);
});
