import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { connect } from "./client.ts";
import { IMAGES, removeMounted } from "./docker.ts";
import { eventually, freePort } from "./network.ts";

/** The image of this machine's own Debian release has the same PHP and Xdebug as `local`. */
function repeatsLocal(image) {
  const release = existsSync("/etc/os-release") ? Deno.readTextFileSync("/etc/os-release") : "";
  return IMAGES.length > 1 && image === `xdbg-php:${parseEnv(release).VERSION_CODENAME}`;
}

/**
 * nginx, php-fpm and Xdebug around an empty project whose host and container roots differ: from
 * this machine's programs (`local`), or in a container of one of the images.
 */
export const TARGETS = ["local", ...IMAGES.filter((image) => !repeatsLocal(image))];

export async function output(argv, options = {}) {
  const { stdout, stderr, success } = await new Deno.Command(argv[0], {
    args: argv.slice(1),
    stdin: "null",
    ...options,
  }).output();
  const decoder = new TextDecoder();
  if (!success) {
    throw new Error(`${argv.join(" ")}: ${decoder.decode(stderr)}${decoder.decode(stdout)}`);
  }
  return decoder.decode(stdout).trim();
}

function serverFiles({ folder, root, webPort, dbgPort, clientHost, ini, phpIni, pool, fastcgi }) {
  const temporary = ["client_body", "fastcgi", "proxy", "uwsgi", "scgi"].map((name) =>
    `${name}_temp_path ${folder}/${name};`
  );
  const parameters = {
    SCRIPT_FILENAME: "$document_root$fastcgi_script_name",
    SCRIPT_NAME: "$fastcgi_script_name",
    REQUEST_METHOD: "$request_method",
    REQUEST_URI: "$request_uri",
    QUERY_STRING: "$query_string",
    CONTENT_TYPE: "$content_type",
    CONTENT_LENGTH: "$content_length",
    SERVER_PROTOCOL: "$server_protocol",
    SERVER_PORT: "$server_port",
  };
  return {
    "nginx.conf":
      `daemon off; master_process off; pid ${folder}/nginx.pid; error_log stderr crit; events {}
      http { access_log off; client_max_body_size 64m; ${temporary.join(" ")}
        server { listen ${
        clientHost === "127.0.0.1" ? "127.0.0.1:" : ""
      }${webPort}; root "${root}"; location ~ \\.php(/|$) {
          fastcgi_split_path_info ^(.+\\.php)(/.*)$; fastcgi_pass unix:${folder}/fpm.sock; ${fastcgi}
          ${
        Object.entries(parameters).map(([name, value]) => `fastcgi_param ${name} ${value};`).join(
          " ",
        )
      } } } }`,
    "fpm.conf":
      `[global]\nerror_log = ${folder}/fpm.log\ndaemonize = no\n[www]\nlisten = ${folder}/fpm.sock\n` +
      `pm = static\npm.max_children = 6\nclear_env = no\n${pool}\n`,
    // The ini file says off: only FPM's environment, or xdbg's, switches Xdebug on.
    "ini/zz.ini":
      `xdebug.mode=off\nxdebug.client_host=${clientHost}\nxdebug.client_port=${dbgPort}\nxdebug.log_level=0\n` +
      `display_errors=0\nlog_errors=1\nexpose_php=1\nerror_reporting=E_ALL\nopcache.revalidate_freq=0\n${ini}\n`,
    // FPM reads this one before all others.
    ...phpIni && { "php.ini": phpIni },
    "start.sh": `PATH=$PATH:/usr/sbin:/usr/local/sbin
      version=$(php -n -r 'echo PHP_MAJOR_VERSION, ".", PHP_MINOR_VERSION;')
      rm -f ${folder}/fpm.sock
      XDEBUG_MODE=$FPM_MODE "$(command -v php-fpm$version || command -v php-fpm)" -R -y ${folder}/fpm.conf ${
      phpIni && `-c ${folder}/php.ini`
    } & fpm=$!
      nginx -e stderr -c ${folder}/nginx.conf 2>/dev/null || nginx -c ${folder}/nginx.conf & web=$!
      trap 'kill $fpm $web $(cat ${folder}/nginx.pid); wait' TERM
      wait`,
  };
}

async function writeAll(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.writeFile(
      path,
      typeof content === "string" ? new TextEncoder().encode(content) : content,
      { mode: 0o755 },
    );
  }
}

export async function startStack(
  target,
  { ini = "", phpIni = "", pool = "", fastcgi = "", mode = "debug", mounts = [] } = {},
) {
  const isLocal = target === "local";
  const scratch = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-" }));
  const root = join(scratch, "my shop");
  const inside = isLocal ? join(scratch, "box") : "/srv/app";
  const folder = join(scratch, "run");
  const [webPort, dbgPort] = [freePort(), freePort()];
  const clientHost = isLocal ? "127.0.0.1" : "host.docker.internal";
  await writeAll(
    folder,
    serverFiles({ folder, root: inside, webPort, dbgPort, clientHost, ini, phpIni, pool, fastcgi }),
  );
  const written = {};
  /** Adds files to the project. */
  async function write(files) {
    Object.assign(written, files);
    for (const place of isLocal ? [root, inside] : [root]) await writeAll(place, files);
  }
  await write({ "version.php": '<?php echo PHP_VERSION, " ", phpversion("xdebug");' });

  const env = {
    PHP_INI_SCAN_DIR: `:${folder}/ini`,
    FPM_MODE: mode,
    SCRATCH: isLocal ? folder : "/tmp",
  };
  const server = isLocal &&
    new Deno.Command("sh", {
      args: [`${folder}/start.sh`],
      env,
      stdin: "null",
      stdout: "null",
      stderr: "null",
    }).spawn();
  const container = !isLocal && await output([
    ...[
      "docker",
      "run",
      "-d",
      "--init",
      "--add-host",
      "host.docker.internal:host-gateway",
      "-w",
      inside,
    ],
    ...[`${root}:${inside}`, `${folder}:${folder}`, ...mounts].flatMap((mount) => ["-v", mount]),
    ...Object.entries(env).flatMap((pair) => ["-e", pair.join("=")]),
    ...["-p", `127.0.0.1:${webPort}:${webPort}`, target, "sh", `${folder}/start.sh`],
  ]);
  const exec = isLocal
    ? `cd ${inside} && env PHP_INI_SCAN_DIR=${env.PHP_INI_SCAN_DIR}`
    : `docker exec ${container}`;
  const url = (path) => `http://127.0.0.1:${webPort}/${path}`;
  const ready = () =>
    eventually(async () => {
      const response = await fetch(url("version.php"), {
        headers: { connection: "close", cookie: "XDEBUG_IGNORE=1" },
      });
      const text = await response.text();
      return response.ok && text;
    }, `${target} serves PHP`);
  const [php, xdebug] = (await ready()).split(" ").map(parseFloat);
  const args = ["--dbg-port", `${dbgPort}`, "--docker-root", inside, "--container-exec", exec];

  return {
    root,
    inside,
    container,
    dbgPort,
    webPort,
    php,
    xdebug,
    args,
    url,
    write,
    ready,
    /** `file:line` of the line that ends in the comment `// mark`. */
    at(file, mark) {
      const index = written[file].split("\n").findIndex((line) => line.endsWith(`// ${mark}`));
      if (index < 0) throw new Error(`${file} has no mark ${mark}`);
      return `${file}:${index + 1}`;
    },
    /** Runs a shell line where PHP runs. */
    shell: (line) => output(["sh", "-c", `${exec} sh -c "$0"`, line]),
    connect: (more = [], options = {}) => connect([...args, ...more], { cwd: root, ...options }),
    async [Symbol.asyncDispose]() {
      if (server) {
        server.kill("SIGTERM");
        await server.status;
      } else await output(["docker", "rm", "-f", container]);
      await removeMounted(scratch);
    },
  };
}

/**
 * Gives a function that registers a test for each target. The test gets a fresh xdbg's `call` and
 * `fail`, along with all that the file's one stack for that target has.
 */
export function scenarios(options = {}, targets = TARGETS) {
  const stacks = new Map();
  Deno.test.beforeAll(async () => {
    await Promise.all(
      targets.map(async (target) => stacks.set(target, await startStack(target, options))),
    );
  });
  Deno.test.afterAll(async () => {
    await Promise.all([...stacks.values()].map((stack) => stack[Symbol.asyncDispose]()));
  });
  return (name, body, { flags = [], only = targets, ignore = false } = {}) => {
    for (const target of only) {
      Deno.test(`${name} [${target}]`, { ignore }, async (t) => {
        const stack = stacks.get(target);
        await using xdbg = await stack.connect(flags);
        await body({ ...stack, ...xdbg, stack, xdbg, t });
      });
    }
  };
}

/** Runs `source` as a.php, in a scenario. */
export async function runSource({ write, call }, source, options) {
  await write({ "a.php": source });
  return await call("run_command", { command: "php a.php", ...options });
}
