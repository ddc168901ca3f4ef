import { join } from "node:path";
import { freePort } from "../network.ts";
import { output } from "../stack.ts";

const PATH = `${Deno.env.get("PATH")}:/usr/sbin`;
const APACHE_MODULES = "/usr/lib/apache2/modules";

/** Apache signals its whole process group when it stops, so each server gets a group of its own. */
export function spawn(program, args, env = {}) {
  const child = new Deno.Command("setsid", {
    args: [program, ...args],
    env: { ...env, PATH },
    stdin: "null",
    stdout: "null",
    stderr: "null",
  }).spawn();
  let hasEnded = false;
  const ended = child.status.then(() => hasEnded = true);
  return {
    async stop(signal = "SIGTERM") {
      if (!hasEnded) child.kill(signal);
      await ended;
    },
  };
}

const phpVersion = () =>
  output(["php", "-n", "-r", 'echo PHP_MAJOR_VERSION, ".", PHP_MINOR_VERSION;']);

async function nginx({ folder, documentRoot, env }) {
  const port = freePort();
  const temporary = ["client_body", "fastcgi", "proxy", "uwsgi", "scgi"]
    .map((name) => `${name}_temp_path ${folder}/${name};`);
  await Deno.writeTextFile(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid ${folder}/nginx.pid; error_log ${folder}/nginx.log;
    events {}
    http {
      access_log off; client_max_body_size 64m; ${temporary.join(" ")}
      server {
        listen 127.0.0.1:${port}; root "${documentRoot}"; index index.php;
        location / { try_files $uri $uri/ /index.php$is_args$args; }
        location ~ \\.php$ {
          include /etc/nginx/fastcgi.conf;
          fastcgi_param HTTP_HOST $http_host;
          fastcgi_buffer_size 32k; fastcgi_buffers 8 32k;
          fastcgi_pass unix:${folder}/fpm.sock;
        }
      }
    }`,
  );
  await Deno.writeTextFile(
    join(folder, "fpm.conf"),
    `[global]\nerror_log = ${folder}/fpm.log\ndaemonize = no\n[www]\nlisten = ${folder}/fpm.sock\n` +
      "pm = static\npm.max_children = 4\nclear_env = no\n",
  );
  const processes = [
    spawn(`php-fpm${await phpVersion()}`, ["-R", "-y", `${folder}/fpm.conf`], env),
    spawn("nginx", ["-e", "stderr", "-c", `${folder}/nginx.conf`]),
  ];
  return { port, processes };
}

/** Apache with mod_php, and with more `modules` and `config`. Started by root, it serves as nobody. */
export async function startApache({ folder, documentRoot, port, env, log, modules, config }) {
  const loads = ["mpm_prefork", "authz_core", ...modules]
    .map((name) => `LoadModule ${name}_module ${APACHE_MODULES}/mod_${name}.so`);
  await Deno.writeTextFile(
    join(folder, "apache.conf"),
    `${loads.join("\n")}
    LoadModule php_module ${APACHE_MODULES}/libphp${await phpVersion()}.so
    ServerName 127.0.0.1
    Listen 127.0.0.1:${port}
    ${Deno.uid() === 0 ? "User #65534\nGroup #65534" : ""}
    DefaultRuntimeDir ${folder}
    PidFile ${folder}/apache.pid
    ErrorLog ${folder}/${log}
    StartServers 4
    MinSpareServers 1
    DocumentRoot "${documentRoot}"
    <Directory />
      AllowOverride None
    </Directory>
    <FilesMatch "\\.php$">
      SetHandler application/x-httpd-php
    </FilesMatch>
    ${config}\n`,
  );
  return spawn("apache2", ["-f", `${folder}/apache.conf`, "-DFOREGROUND"], env);
}

async function apache(site) {
  const port = freePort();
  const config = "DirectoryIndex index.php\nFallbackResource /index.php";
  const server = await startApache({ ...site, port, log: "apache.log", modules: ["dir"], config });
  return { port, processes: [server] };
}

/** Each starts a web server with PHP, and gives its port and its processes. */
export const WEB_SERVERS = { nginx, apache };
