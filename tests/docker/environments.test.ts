// The doctor's fixes for known environments. Scripts over a real engine stand in for their tools.
import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { HOST_GATEWAY, QUICK } from "../doctor/shop.ts";
import { applyFix, report } from "../doctor/support.ts";
import { IN_WSL } from "../hosts/relay.ts";
import { described, Layout } from "../project/layout.ts";
import { connect, has, lacks } from "../support/client.ts";
import { IMAGES } from "../support/docker.ts";
import { freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";

const IMAGE = IMAGES.at(-1);
const IDLE = { image: IMAGE, command: "sleep 600", extra_hosts: HOST_GATEWAY, ...QUICK };
const compose = (services) => JSON.stringify({ services });

class Site extends Layout {
  name = `xdbg-site-${crypto.randomUUID().slice(0, 8)}`;
  port = freePort();
  override env = {
    PATH: `${this.top}/bin:${Deno.env.get("PATH")}`,
    COMPOSE_PROJECT_NAME: this.name,
  };
  config = `client_host=host.docker.internal client_port=${this.port}`;

  constructor() {
    super({ "index.php": "<?php\n$a = 1;\nexit(3);\n" });
    Deno.chmodSync(this.top, 0o755);
  }

  sh = (line) => output(["sh", "-c", line], { cwd: this.root, env: this.env });
  connect = () => connect(["--dbg-port", `${this.port}`], { cwd: this.root, env: this.env });
  doctor = () => report(["--dbg-port", `${this.port}`], { cwd: this.root, env: this.env });
  apply = (finding) => applyFix(finding, this.root, this.env);

  async [Symbol.asyncDispose]() {
    await this.sh(`docker rm -f $(docker ps -aq --filter name=${this.name})`);
    await this.sh(`docker network rm ${this.name}_default || true`);
    this[Symbol.dispose]();
  }
}

const test = (name, fn) => Deno.test({ name, ignore: !IMAGE, fn });
const findingOf = ({ findings }, check) => findings.find((one) => one.check === check);

test("DDEV in WSL2 gets its own fix, while commands work, quietly and on synced files", async () => {
  await using site = new Site();
  Object.assign(site.env, IN_WSL);
  site.write({
    ".ddev/config.yaml": "",
    "../bin/ddev": `#!/bin/sh
case "$*" in
  --version) echo "ddev version v1.24.10" ;;
  "exec --quiet --raw -- "*) shift 4; exec docker exec ${site.name} "$@" ;;
  "mutagen sync") docker cp -q . ${site.name}:/var/www/html 2>/dev/null || docker cp . ${site.name}:/var/www/html ;;
  "config global --xdebug-ide-location=wsl2") touch ../in-wsl ;;
  "xdebug on") ;;
  restart) docker rm -f ${site.name}; [ -e ../in-wsl ] && host=host-gateway || host=127.0.0.9
    docker run -d --name ${site.name} --add-host host.docker.internal:$host -w /var/www/html \\
      -l com.ddev.approot="$PWD" -l com.docker.compose.service=web -e DDEV_MUTAGEN_ENABLED=true \\
      -e XDEBUG_MODE=debug -e XDEBUG_CONFIG="${site.config}" ${IMAGE} sleep 600 && ddev mutagen sync ;;
  *) exit 9 ;;
esac`,
  });
  await site.sh("ddev restart");
  const { cause, proven, text } = await site.doctor();
  assert.deepEqual([cause.check, proven.commands], ["callback", true], text);
  lacks(text, "--add-host", "extra_hosts");

  await using xdbg = await site.connect();
  site.write({ "index.php": "<?php\necho 'edited';\n" });
  has(await xdbg.call("run_command", { command: "php index.php" }), "edited", "commands are given");
  await xdbg.call("detach");

  await site.apply(cause);
  assert.ok((await site.doctor()).ok);
});

test("Lando's own Xdebug 2 keys draw no warning, and its fixes are lines of .lando.yml", async () => {
  await using site = new Site();
  site.write({
    ".lando.yml": "recipe: lamp\n",
    "../off/php.ini": "xdebug.remote_autostart = 1\n",
    "../on/php.ini": "zend_extension=xdebug\nxdebug.remote_autostart = 1\n",
    "../bin/lando": `#!/bin/sh
case "$*" in
  "exec appserver -- "*) shift 3; exec docker exec ${site.name} "$@" ;;
  "rebuild -y") docker rm -f ${site.name}; grep -q 'xdebug: true' .lando.yml && ini=on || ini=off
    docker run -d --name ${site.name} --add-host ${HOST_GATEWAY} -w /app -v "$PWD:/app" \\
      -v ${site.top}/$ini:/ini -e PHP_INI_SCAN_DIR=/ini -e XDEBUG_MODE=debug \\
      -l io.lando.root="$PWD" -l com.docker.compose.service=appserver \\
      -e XDEBUG_CONFIG="${site.config} remote_enable=true remote_host=h" ${IMAGE} sleep 600 ;;
  *) exit 9 ;;
esac`,
  });
  await site.sh("lando rebuild -y");
  await site.apply((await site.doctor()).cause);
  assert.deepEqual(parse(site.read(".lando.yml")).services, { appserver: { xdebug: true } });
  const result = await site.doctor();
  assert.deepEqual([result.ok, findingOf(result, "legacy").status], [true, "ok"], result.text);
});

test("Laradock without Xdebug is told its two variables", async () => {
  await using site = new Site();
  const service = {
    ...IDLE,
    volumes: ["..:/var/www"],
    environment: { PHP_INI_SCAN_DIR: "", PHPRC: "/var/www/php.ini" },
  };
  site.write({
    "php.ini": "extension_dir=/none",
    "laradock/php-fpm/xdebug.ini": "",
    "laradock/workspace/Dockerfile": "",
    "laradock/docker-compose.yml": compose({ workspace: service, "php-fpm": service }),
  });
  await site.sh("cd laradock && docker compose up -d workspace");
  await site.apply((await site.doctor()).cause);
  has(site.read("laradock/.env"), "WORKSPACE_INSTALL_XDEBUG=true", "PHP_FPM_INSTALL_XDEBUG=true");
});

test("Sail's commands carry no Compose warning, and only mounts of code are mappings", async () => {
  await using site = new Site();
  const volumes = [
    ".:/var/www/html",
    "../.ssh/id:/key",
    "../.ssh:/ssh",
    "../lib:/lib2",
    "./nginx:/ng",
  ];
  const environment = {
    WWWUSER: "${WWWUSER}",
    WWWGROUP: "${WWWGROUP}",
    XDEBUG_CONFIG: site.config,
  };
  site.write({
    "../.ssh/id": "key",
    "../lib/a/b/c/d/Deep.php": "<?php",
    "nginx/site.conf": "",
    "compose.yaml": compose({
      "laravel.test": { ...IDLE, volumes, environment, working_dir: "/var/www/html" },
    }),
  });
  await site.sh("docker compose up -d && docker compose exec -T laravel.test useradd sail");
  await using xdbg = await site.connect();
  const outcome = await xdbg.call("run_command", { command: "php index.php" });
  has(outcome, /exit(ed with)?( code)? 3/i);
  lacks(outcome, "WWW");
  const status = await xdbg.call("status");
  has(status, `${join(site.top, "lib")}=/lib2`);
  lacks(status, ".ssh", "/ng");
});

test("a stopped container's root is not called missing from it", async () => {
  using layout = new Layout({ "index.php": "<?php" });
  layout.env = Deno.env.toObject();
  const workspace = layout.open(["--container-exec", "docker exec xdbg-none"]);
  await workspace.project();
  has(described(workspace, "dockerRoot"), "assumed until the container runs");
});

test("symfony-docker's worker block is named, and a PHP that scans no folder gets one", async () => {
  await using site = new Site();
  const caddyfile = (worker) => `localhost {\n\tphp @front {\n${worker}\t}\n}\n`;
  const environment = { XDEBUG_MODE: "debug", XDEBUG_CONFIG: site.config, PHP_INI_SCAN_DIR: "" };
  site.write({
    "frankenphp/Caddyfile": caddyfile(
      "\t\tworker {\n\t\t\tfile ./index.php\n\t\t\t{$MORE}\n\t\t}\n",
    ),
    "compose.yaml": compose({ php: { ...IDLE, volumes: [".:/app"], environment } }),
  });
  await site.sh("docker compose up -d");
  await site.apply((await site.doctor()).cause);
  const worker = findingOf(await site.doctor(), "server");
  has(worker.message, "worker mode");
  await site.apply(worker);
  assert.equal(site.read("frankenphp/Caddyfile"), caddyfile(""));
});

for (const image of IMAGES) {
  test(`what the doctor says of pause is so, in a plain container that its fixes mend [${image}]`, async () => {
    await using site = new Site();
    await site.sh(
      `docker run -d --stop-signal KILL --name ${site.name} --add-host ${HOST_GATEWAY} -v "$PWD:/app" -w /app ` +
        `-e XDEBUG_MODE=debug -e XDEBUG_CONFIG="${site.config}" ${image} sleep 600 && docker exec ${site.name} ` +
        `sh -c 'cd /etc/php/*/cli/conf.d && echo xdebug.control_socket=no >90-off.ini'`,
    );
    const before = await site.doctor();
    const pause = findingOf(before, "pause");
    has(pause.message, "pause works for commands alone");
    if (/Xdebug 3\.[0-2]\./.test(before.text)) return has(pause.message, "needs Xdebug 3.3");
    await site.apply(pause);
    has(findingOf(await site.doctor(), "pause").message, "commands and requests");
  });
}
