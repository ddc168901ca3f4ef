import assert from "node:assert/strict";
import { runProcess } from "../../src/host/process.ts";
import { hostShell } from "../../src/host/shell.ts";
import type { Project } from "../../src/project/workspace.ts";
import { described, Layout } from "../project/layout.ts";
import { IMAGES } from "../support/docker.ts";

const IMAGE = IMAGES.at(-1);
const PATIENCE = { timeoutMs: 120_000 };
const IDLE = { image: IMAGE, command: "sleep 600", stop_signal: "SIGKILL", network_mode: "none" };
/** The same image, with no php on its PATH. */
const NO_PHP = { ...IDLE, command: "/bin/sleep 600", environment: { PATH: "/nowhere" } };
const compose = (services: object) => JSON.stringify({ services }, null, 1);

class Stack extends Layout {
  readonly name = `xdbg-detect-${crypto.randomUUID().slice(0, 8)}`;
  override env = Deno.env.toObject();

  constructor(files: Record<string, string>) {
    super({ "index.php": "<?php echo __FILE__;", ...files }, `s${crypto.randomUUID().slice(0, 8)}`);
  }

  async sh(line: string): Promise<string> {
    const { code, stdout, stderr } = await runProcess(hostShell(line), {
      cwd: this.root,
      ...PATIENCE,
    });
    assert.equal(code, 0, `${line}: ${stderr}`);
    return stdout.trim();
  }

  /** Starts a container as a tool other than Compose would. */
  start(suffix: string, options: string): Promise<string> {
    const own =
      `--name ${this.name}-${suffix} --label com.docker.compose.project.working_dir=${this.top}`;
    return this.sh(`docker run -d --network none ${own} ${options} ${IMAGE} sleep 600`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const format = `{{.ID}} {{.Label "com.docker.compose.project.working_dir"}}`;
    await this.sh(
      `for id in $(docker ps -a --format '${format}' | grep -F ${this.top} | cut -d' ' -f1); ` +
        "do docker rm -f $id; done",
    );
    this[Symbol.dispose]();
  }
}

/** The prefix and the mapping together lead to the host's file. */
async function assertReaches({ container, paths }: Project, file: string, inside: string) {
  assert.equal(paths.resolve(file), inside);
  const { stdout, stderr } = await container.run(`php ${inside}`, PATIENCE);
  assert.equal(stdout, inside, stderr);
}

function test(name: string, fn: () => Promise<void>): void {
  Deno.test({ name, ignore: !IMAGE, fn });
}

test("an oddly named service is found beside a database, with override, .env and mounts", async () => {
  await using stack = new Stack({
    "compose.yaml": compose({
      db: { ...NO_PHP, network_mode: "bridge", ports: ["127.0.0.1:15432:5432"] },
      proxy: { ...NO_PHP, volumes: [".:/srv"] },
      engine_room: { ...IDLE, volumes: [".:${APP_DIR}", "/cache"] },
    }),
    "compose.override.yaml": compose({
      engine_room: {
        volumes: ["../lib:/opt/lib:ro"],
        extra_hosts: ["host.docker.internal:host-gateway"],
        environment: { XDEBUG_MODE: "off" },
      },
    }),
    ".env": "APP_DIR=/srv/odd\n",
    "../lib/lib.php": "<?php echo __FILE__;",
    "src/a.php": "",
  });
  await stack.sh("docker compose up -d");
  const workspace = stack.open([], { cwd: "src" });
  const project = await workspace.project();
  assert.deepEqual(
    [project.kind, project.exec, project.runtime, project.running],
    ["compose", "docker compose exec -T engine_room", "docker", true],
  );
  await assertReaches(project, "index.php", "/srv/odd/index.php");
  await assertReaches(project, "../lib/lib.php", "/opt/lib/lib.php");
  assert.equal(project.paths.toHost("/cache/x"), undefined);
  assert.equal(project.compose?.files.length, 2);
  for (const services of [project.compose.services, project.compose.declared]) {
    const named = (name: string) => services.find((service) => service.name === name);
    assert.deepEqual(named("engine_room")?.extraHosts, ["host.docker.internal:host-gateway"]);
    assert.equal(named("engine_room")?.environment.XDEBUG_MODE, "off");
    assert.deepEqual(named("db")?.ports, [{ published: "15432", target: "5432" }]);
  }
  assert.equal(described(workspace, "dockerRoot"), "/srv/odd <- detected: a bind mount");

  for (
    const prefix of [
      "docker compose exec -T -u root engine_room",
      `docker exec -i ${project.service?.container}`,
    ]
  ) {
    const given = await stack.open(["--container-exec", prefix]).project();
    await assertReaches(given, "index.php", "/srv/odd/index.php");
    const spelledOut = stack.open(["--container-exec", prefix, "--docker-root", "/wrong"]);
    assert.equal((await spelledOut.project()).service, undefined);
    assert.equal((await spelledOut.survey()).service?.name, "engine_room");
  }
  await assert.rejects(stack.open(["--service", "engine-room"]).project(), /mean "engine_room"/);
});

test("a tie names both services and the setting, which then settles it", async () => {
  const twin = (target: string) => ({ ...IDLE, volumes: [`.:${target}`] });
  await using stack = new Stack({
    "compose.yaml": compose({ blue: twin("/a"), green: twin("/b") }),
  });
  await stack.sh("docker compose up -d");
  await assert.rejects(stack.open().project(), /blue and green fit equally.*"service".*--service/);
  stack.write({ "xdbg.json": '{"service": "green"}' });
  await assertReaches(await stack.open().project(), "index.php", "/b/index.php");
});

test("the web server is preferred to a worker, and the reason is shown", async () => {
  const volumes = [".:/app"];
  await using stack = new Stack({
    "compose.yaml": compose({
      queue: { ...IDLE, volumes },
      site: { ...IDLE, volumes, command: "php -S 127.0.0.1:80" },
    }),
  });
  await stack.sh("docker compose up -d");
  const workspace = stack.open();
  await workspace.project();
  assert.match(described(workspace, "containerExec"), /-T site <- .*serves the web, unlike queue/);
});

test("a stopped service or an absent engine is trouble, never local PHP", async () => {
  await using stack = new Stack({
    "compose.yaml": compose({ db: { image: "mysql:8" }, app: { ...IDLE, volumes: [".:/app"] } }),
  });
  const away = await stack.open([], { env: { DOCKER_HOST: `unix://${stack.top}/none.sock` } })
    .project();
  assert.equal(away.exec, "docker compose exec -T app");
  assert.match(away.trouble?.cause ?? "", /docker does not answer/);

  const workspace = stack.open();
  assert.match((await workspace.project()).trouble?.command ?? "", /docker compose up -d app/);
  assert.match(described(workspace, "containerExec"), /not running/);
  await stack.sh("docker compose up -d app");
  assert.equal((await workspace.project()).trouble, undefined);
});

test("stopped services are judged by what they declare", async () => {
  const execOf = async (services: object, files = {}) => {
    await using stack = new Stack({ "compose.yaml": compose(services), ...files });
    const workspace = stack.open();
    await workspace.project();
    return described(workspace, "containerExec");
  };
  const volumes = [".:/app"];
  const others = {
    db: { image: "mariadb:11", volumes: ["./data:/var/lib/mysql"] },
    admin: { image: "phpmyadmin" },
    assets: { image: "node:22", volumes },
  };
  assert.match(await execOf(others), /^\(local PHP\) <- .*no Compose service has PHP \(admin, /);
  assert.match(await execOf({ ...others, core: { image: "acme/core", volumes } }), /-T core /);
  assert.match(await execOf({ ...others, core: { image: "php", profiles: ["dev"] } }), /-T core /);
  assert.match(
    await execOf({ front: { build: "front", volumes }, back: { build: ".", volumes } }, {
      "front/Dockerfile": "FROM nginx:alpine\nCOPY php.conf /etc/nginx/\n",
      "Dockerfile": "FROM php:8.4-fpm\n",
    }),
    /-T back /,
  );
  await assert.rejects(
    execOf({ app: { imagee: "php" } }),
    /docker compose config` failed: .*imagee/,
  );
});

test("a stack started with other files, name or variables is followed", async () => {
  await using stack = new Stack({
    "compose.yaml": compose({ app: { ...IDLE, volumes: [".:${DIR:?}"] } }),
    "dev.yaml": compose({ app: { volumes: ["./lib:/opt/lib"] } }),
    "dev.env": "DIR=/dev-app\n",
    "lib/lib.php": "<?php echo __FILE__;",
  });
  const options = `-f compose.yaml -f dev.yaml --env-file dev.env -p ${stack.name}`;
  await stack.sh(`docker compose ${options} up -d`);
  const project = await stack.open().project();
  assert.equal(project.exec, `docker compose ${options} exec -T app`);
  await assertReaches(project, "lib/lib.php", "/opt/lib/lib.php");
  await stack.sh(`docker compose ${options} down && DIR=/once docker compose up -d`);
  await assertReaches(await stack.open().project(), "index.php", "/once/index.php");
});

test("a Compose file in docker/ is found, also through a symlinked root", async () => {
  await using stack = new Stack({
    "docker/compose.yaml": compose({ app: { ...IDLE, volumes: ["..:/app"] } }),
  });
  const link = stack.path("../link");
  await Deno.symlink(stack.root, link);
  await stack.sh(`cd docker && docker compose -p ${stack.name} up -d`);
  const project = await stack.open(["--local-root", link]).project();
  await assertReaches(project, "index.php", "/app/index.php");
  await assertReaches(project, stack.path("index.php"), "/app/index.php");
  assert.equal(project.paths.show("/app/index.php"), "index.php");
});

test("without Compose, the container that mounts the project is used", async () => {
  await using stack = new Stack({});
  await stack.start("other", `-v ${stack.top}:/everything`);
  assert.equal((await stack.open().project()).kind, "local");
  await stack.start("app", `-v ${stack.root}:/code`);
  await assertReaches(await stack.open().project(), "index.php", "/code/index.php");
});

test("code that is copied into the container is found there", async () => {
  await using stack = new Stack({
    "compose.yaml": compose({ app: { ...IDLE, working_dir: "/baked" } }),
  });
  await stack.sh("docker compose up -d && docker compose cp index.php app:/baked/");
  await assertReaches(await stack.open().project(), "index.php", "/baked/index.php");
});

async function assertSwitches(stack: Stack, on: RegExp, off: RegExp): Promise<void> {
  const { enable = "", disable = "", status = "" } = (await stack.open().settings()).switches;
  await stack.sh(enable);
  assert.match(await stack.sh(status), on);
  await stack.sh(disable);
  assert.match(await stack.sh(status), off);
}

test("Sail's layout gives its service, user and switches", async () => {
  await using stack = new Stack({
    ".env": "SAIL_XDEBUG_MODE=off\n",
    "docker-compose.yml": compose({
      "laravel.test": {
        ...IDLE,
        volumes: [".:/var/www/html"],
        environment: { LARAVEL_SAIL: 1, XDEBUG_MODE: "${SAIL_XDEBUG_MODE:-off}" },
      },
    }),
  });
  await assertSwitches(stack, /^develop,debug$/, /^off$/);
  await stack.sh("docker compose exec -T laravel.test useradd sail && chmod 755 .");
  const project = await stack.open().project();
  assert.deepEqual([project.kind, project.exec], [
    "sail",
    "docker compose exec -T -u sail laravel.test",
  ]);
  await assertReaches(project, "index.php", "/var/www/html/index.php");
});

test("symfony-docker's layout gives its service and switches", async () => {
  await using stack = new Stack({
    "frankenphp/Caddyfile": "",
    "compose.yaml": compose({ php: IDLE }),
    "compose.override.yaml": compose({
      php: {
        volumes: ["./:/app", "/app/var"],
        environment: { XDEBUG_MODE: "${XDEBUG_MODE:-develop}" },
      },
    }),
  });
  await assertSwitches(stack, /^develop,debug$/, /^develop$/);
  const project = await stack.open().project();
  assert.equal(project.kind, "symfony-docker");
  await assertReaches(project, "index.php", "/app/index.php");
});

test("Laradock's layout gives its workspace and switches", async () => {
  const volumes = ["${APP_CODE_PATH_HOST}:/var/www"];
  const ini = "/usr/local/etc/php/conf.d";
  await using stack = new Stack({
    "laradock/.git/HEAD": "",
    "laradock/php-fpm/xdebug.ini": "",
    "laradock/workspace/Dockerfile": "",
    "laradock/ini/docker-php-ext-xdebug.ini": ";zend_extension=xdebug\n",
    "laradock/docker-compose.yml": compose({
      workspace: { ...IDLE, volumes },
      "php-fpm": {
        ...IDLE,
        volumes: [...volumes, `./ini:${ini}`],
        environment: { PHP_INI_SCAN_DIR: ini },
      },
    }),
  });
  stack.write({ "laradock/.env": `APP_CODE_PATH_HOST=../\nCOMPOSE_PROJECT_NAME=${stack.name}\n` });
  await stack.sh("cd laradock && docker compose up -d");
  const project = await stack.open([], { cwd: "laradock" }).project();
  assert.deepEqual([project.kind, project.service?.name], ["laradock", "workspace"]);
  await assertReaches(project, "index.php", "/var/www/index.php");
  await assertSwitches(stack, /Xdebug/, /^(?![^]*Xdebug)/);
});

test("wp-env's cli container is told from its twins", async () => {
  await using stack = new Stack({ ".wp-env.json": '{"plugins": ["."]}' });
  await assert.rejects(stack.open().project(), /not running\. Run: wp-env start --xdebug/);
  const plugin = "/var/www/html/wp-content/plugins/shop";
  for (const name of ["wordpress", "cli", "tests-cli"]) {
    const label = `--label com.docker.compose.service=${name}`;
    await stack.start(
      name,
      `${label} -e WP_TESTS_DIR=/wordpress-phpunit -v ${stack.root}:${plugin}`,
    );
  }
  const project = await stack.open().project();
  assert.deepEqual([project.kind, project.exec], ["wp-env", `docker exec -i ${stack.name}-cli`]);
  await assertReaches(project, "index.php", `${plugin}/index.php`);
});

test("DDEV's and Lando's containers are recognised by their labels", async () => {
  for (
    const [marker, label, service] of [
      [".ddev/config.yaml", "com.ddev.approot", "web"],
      [".lando.yml", "io.lando.root", "appserver"],
    ] as const
  ) {
    await using stack = new Stack({ [marker]: "recipe: lamp\n" });
    assert.match((await stack.open().project()).trouble?.command ?? "", /^(ddev|lando) start/);
    const labels = `--label ${label}=${stack.root} --label com.docker.compose.service=${service}`;
    await stack.start(service, `${labels} -v ${stack.top}:/user`);
    const { running, paths } = await stack.open().project();
    assert.deepEqual([running, paths.toHost("/user/.ssh")], [true, undefined]);
  }
});
