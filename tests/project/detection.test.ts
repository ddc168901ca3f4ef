import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { parseComposeConfig } from "../../src/project/detect/compose-config.ts";
import { described, Layout } from "./layout.ts";

Deno.test("the root is found from a subfolder, a package or the set-up folder", async () => {
  using layout = new Layout({
    ".git/HEAD": "",
    "composer.json": "{}",
    "docker/compose.yaml": "",
    "packages/cart/composer.json": "{}",
    "vendor/acme/lib/compose.yaml": "",
    "src/Deep/A.php": "",
  });
  for (const cwd of [".", "src/Deep", "packages/cart", "vendor/acme/lib", "docker"]) {
    assert.equal((await layout.open([], { cwd }).settings()).root, layout.root, cwd);
  }
  const given = layout.open(["--local-root", "src"]);
  assert.equal((await given.settings()).root, layout.path("src"));
});

Deno.test("the search stops at the repository's top and short of the home folder", async () => {
  using layout = new Layout({ "../compose.yaml": "", "src/a.php": "", "inner/.git/HEAD": "" });
  assert.equal(await layout.open([], { cwd: "src" }).root(), layout.path("src"));
  layout.write({ "xdbg.json": "{}", "inner/lib/b.php": "" });
  assert.equal(await layout.open([], { cwd: "inner/lib" }).root(), layout.path("inner"));
});

Deno.test("the client may give the root, by a variable or by MCP roots", async () => {
  using layout = new Layout(
    { "composer.json": "{}", "../docs/a.md": "", "../bin/x": "" },
    "my shop",
  );
  const roots = () => Promise.resolve([layout.path("../docs"), pathToFileURL(layout.root).href]);
  const byRoots = layout.open([], { cwd: "../bin", roots });
  const project = await byRoots.project();
  assert.equal(project.root, layout.root);
  assert.match(described(byRoots, "localRoot"), /the client's root \(one of 2/);
  assert.equal(project.paths.show(layout.path("a.php")), layout.path("a.php"));

  const env = { CLAUDE_PROJECT_DIR: layout.path("../docs") };
  assert.equal(await layout.open([], { env, roots }).root(), layout.path("../docs"));
  const refuse = () => Promise.reject(new Error("Method not found"));
  assert.equal(await layout.open([], { roots: refuse }).root(), layout.root);
});

Deno.test("with no container PHP is local, and says why", async () => {
  using layout = new Layout({ "index.php": "<?php echo 6 * 7;" });
  const workspace = layout.open();
  const [project, same] = await Promise.all([workspace.project(), workspace.project()]);
  assert.equal(project, same);
  assert.equal(project.kind, "local");
  assert.equal(project.paths.show(project.paths.resolve("index.php")), "index.php");
  assert.equal((await project.container.run("php index.php", { timeoutMs: 20_000 })).stdout, "42");
  assert.match(
    described(workspace, "containerExec"),
    /^\(local PHP\) <- detected: no Compose file/,
  );
  assert.equal(await workspace.project(), project);
  workspace.forget();
  assert.notEqual(await workspace.project(), project);
});

Deno.test("a root that is a symlink maps under both its names", async () => {
  using layout = new Layout({ "releases/1/a.php": "" });
  const [link, real] = [layout.path("current"), layout.path("releases/1")];
  Deno.symlinkSync(real, link);
  for (const [argv, inside] of [[[], real], [["--docker-root", "/app"], "/app"]] as const) {
    const workspace = layout.open(["--local-root", link, "--container-exec", "", ...argv], {
      cwd: "releases/1",
    });
    const { paths } = await workspace.project();
    for (const given of ["a.php", `${link}/a.php`, `${real}/a.php`]) {
      assert.equal(paths.resolve(given), `${inside}/a.php`);
    }
    assert.equal(paths.show(`${inside}/a.php`), "a.php");
  }
});

Deno.test("Docker is not asked for settings, nor when the flags leave nothing open", async () => {
  using layout = new Layout({
    "compose.yaml": "",
    "../bin/docker": '#!/bin/sh\necho "$@" >> "$HOME/calls"\n',
  });
  const calls = () => Deno.stat(layout.path("../calls")).then(() => true, () => false);
  await layout.open().settings();
  await layout.open(["--container-exec", ""]).project();
  const { paths } = await layout.open([
    "--container-exec=docker compose exec -T php",
    "--docker-root=/app",
    "--path-map=../lib=/opt/lib",
  ]).project();
  assert.equal(paths.resolve("../lib/x.php"), "/opt/lib/x.php");
  assert.equal(await calls(), false);
  await assert.rejects(layout.open().project(), /printed something unexpected/);
  assert.equal(await calls(), true);
});

Deno.test("a Compose file without Docker is a failure, never local PHP", async () => {
  using layout = new Layout({ "compose.yaml": "services: {php: {image: php}}" });
  await assert.rejects(layout.open().project(), /neither docker compose nor docker-compose/);
});

Deno.test("behind a prefix of the user's own, the root is looked for inside", async () => {
  using layout = new Layout({ "composer.json": "{}", "../inside/composer.json": "{}" });
  const found = await layout.open(["--container-exec", "cd ../inside &&"]).project();
  assert.equal(found.paths.resolve("a.php"), layout.path("../inside/a.php"));
  const lost = layout.open(["--container-exec", "false"]);
  await lost.project();
  assert.match(described(lost, "dockerRoot"), /assumed; set --docker-root/);
});

Deno.test("the short forms of docker-compose 1 and podman-compose are read", () => {
  const { services: [app] } = parseComposeConfig(
    `services:
      app:
        build: ./docker
        command: null
        environment: {PRICE: $$5, EMPTY: null, PORT: 80}
        extra_hosts: ["host.docker.internal:host-gateway"]
        ports: ["127.0.0.1:9003:9003/tcp", 80, {published: 8080, target: 80}]
        volumes: ["/shop:/app:rw", "./lib:/lib:z", "data:/data", "/app/var"]`,
    "/shop",
  );
  assert.equal(app?.dockerfile, "/shop/docker/Dockerfile");
  assert.deepEqual(app.environment, { PRICE: "$5", PORT: "80" });
  assert.deepEqual(app.ports.map((port) => `${port.published}:${port.target}`), [
    "9003:9003",
    ":80",
    "8080:80",
  ]);
  assert.deepEqual(app.mounts, [
    { host: "/shop", container: "/app" },
    { host: "/shop/lib", container: "/lib" },
  ]);
});

Deno.test("DDEV is known by its marker, and a flag replaces or removes a switch", async () => {
  using layout = new Layout({ ".ddev/config.yaml": "name: shop\ntype: php\n", "web/a.php": "" });
  const workspace = layout.open(["--xdebug-status-cmd", ""], { cwd: "web" });
  assert.deepEqual((await workspace.settings()).switches, {
    enable: "ddev xdebug on",
    disable: "ddev xdebug off",
    status: undefined,
  });
  const { kind, exec, paths, trouble } = await workspace.project();
  assert.deepEqual([kind, exec], ["ddev", "ddev exec --raw --"]);
  assert.equal(paths.resolve("web/a.php"), "/var/www/html/web/a.php");
  assert.match(trouble?.cause ?? "", /neither docker nor podman/);
});

Deno.test("Lando's PHP service is the recipe's, or the one of type php", async () => {
  const exec = async (text: string) => {
    using layout = new Layout({ ".lando.yml": text });
    const project = await layout.open().project();
    assert.equal(project.paths.resolve("a.php"), "/app/a.php");
    return project.exec;
  };
  assert.equal(await exec("name: shop\nrecipe: lamp\n"), "lando exec appserver --");
  const services = "services:\n  db: {type: mysql}\n  site: {type: 'php:8.3'}\n";
  assert.equal(await exec(services), "lando exec site --");
  await assert.rejects(exec(`${services}  api: {type: php}\n`), /site and api fit equally/);
  await assert.rejects(exec("services: [\n"), /\.lando\.yml: .*line 2/);

  using tooled = new Layout({ ".lando.yml": "tooling:\n  xdebug-on:\n    service: appserver\n" });
  assert.equal((await tooled.open().settings()).switches.enable, "lando xdebug-on");
});

Deno.test("wp-env's switches use the project's own copy", async () => {
  using layout = new Layout({ ".wp-env.json": '{"plugins": ["."]}' });
  assert.equal((await layout.open().settings()).switches.enable, "wp-env start --xdebug");
  layout.write({ "node_modules/.bin/wp-env": "" });
  assert.equal((await layout.open().settings()).switches.disable, "npx --no -- wp-env start");
});

Deno.test("Laradock's port is 9000 unless its .env or a setting says otherwise", async () => {
  for (const folder of ["laradock", "../laradock"]) {
    using layout = new Layout({
      ".git/HEAD": "",
      [`${folder}/docker-compose.yml`]: "",
      [`${folder}/php-fpm/xdebug.ini`]: "",
      [`${folder}/workspace/Dockerfile`]: "",
    });
    const workspace = layout.open();
    const { switches } = await workspace.settings();
    assert.equal(described(workspace, "dbgPort"), "9000 <- laradock preset");
    assert.ok(switches.enable?.includes(`-f ${folder}/docker-compose.yml restart php-fpm`));
    layout.write({ [`${folder}/.env`]: "PHP_FPM_XDEBUG_PORT=9010\r\n" });
    assert.equal((await layout.open().settings()).dbgPort, 9010);
    assert.equal((await layout.open(["--dbg-port", "9003"]).settings()).dbgPort, 9003);
  }
});

Deno.test("text in .env does not become part of a switch", async () => {
  using layout = new Layout({
    "compose.yaml": "services:\n  laravel.test:\n    image: sail-8.4/app\n",
    ".env": 'APP_SERVICE="x; touch y"\nWWWUSER=1000\nWWWGROUP=1000\n',
  });
  assert.match(
    (await layout.open().settings()).switches.disable ?? "",
    /^SAIL_XDEBUG_MODE=off \w+ compose up -d laravel\.test$/,
  );
});

Deno.test("a slow Docker ends the wait at its deadline, and the next call gets the answer", async () => {
  using layout = new Layout({
    "bin/docker": '#!/bin/sh\nwhile [ ! -e "$HOME/go" ]; do /bin/sleep 0.02; done\n',
    "bin/php": "",
  });
  const workspace = layout.open([], { env: { PATH: layout.path("bin") } });
  await assert.rejects(workspace.project({ timeoutMs: 50 }), /where PHP runs within 0.05 s/);
  await assert.rejects(
    workspace.project({ timeoutMs: 60_000, signal: AbortSignal.abort() }),
    /cancelled/,
  );
  layout.write({ "../go": "" });
  assert.equal((await workspace.project()).kind, "local");
});
