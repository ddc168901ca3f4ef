import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { removeMounted } from "../support/docker.ts";
import { eventually, freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";

export const SERVICE = "engine_room";
/** No waiting for a container to end, nor for a name server that is out of reach. */
export const QUICK = { stop_signal: "SIGKILL", dns_opt: ["timeout:1", "attempts:1"] };
export const HOST_GATEWAY = ["host.docker.internal:host-gateway"];

/** A proxy stands before the server, which lets PHP run nothing but the front controller. */
const nginx = (root) =>
  `pid /tmp/nginx.pid; error_log stderr crit; events {}
http { access_log off;
  server { listen 80; location / { proxy_pass http://127.0.0.1:81; } }
  server { listen 81; root ${root}/public;
    location ~ \\.php$ { return 404; }
    location / {
      include /etc/nginx/fastcgi_params;
      fastcgi_param SCRIPT_FILENAME $document_root/index.php;
      fastcgi_pass 127.0.0.1:9000;
    } } }`;

const start = (prefix) =>
  `nginx -c /srv/docker/nginx.conf
${prefix}/usr/sbin/php-fpm* -R -F -y /srv/docker/fpm.conf`;

const CODE = {
  "public/index.php":
    "<?php\nfile_put_contents('/tmp/ran', 'index');\nrequire __DIR__ . '/../src/Cart.php';\necho total([2, 3]);\n",
  "src/Cart.php":
    "<?php\nfunction total($prices) {\n  $sum = array_sum($prices);\n  return $sum;\n}\n",
};

/** A Compose project with a database, and nginx and PHP-FPM in a service of an unusual name. */
export class Shop {
  root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "xdbg-shop" }));
  webPort = freePort();
  url = `http://127.0.0.1:${this.webPort}/`;

  constructor(readonly image, readonly dbgPort = freePort()) {}

  get ini() {
    return `xdebug.mode=debug\nxdebug.client_host=host.docker.internal\nxdebug.client_port=${this.dbgPort}\nxdebug.control_socket=time\n`;
  }

  sh(line) {
    return output(["sh", "-c", line], { cwd: this.root });
  }

  async write(files) {
    for (const [name, text] of Object.entries(files)) {
      await Deno.mkdir(dirname(join(this.root, name)), { recursive: true });
      await Deno.writeTextFile(join(this.root, name), text);
    }
  }

  /** Sets the project up afresh: sound, but for what is given. */
  async up(
    { ini = this.ini, pool = "", fpmPrefix = "", service = {}, more = {}, code = "", web = code } =
      {},
  ) {
    const common = { image: this.image, ...QUICK };
    await Deno.chmod(this.root, 0o755);
    await this.sh("rm -rf ./*");
    await this.write({
      ...Object.fromEntries(Object.entries(CODE).map(([name, text]) => [join(code, name), text])),
      ...ini && { "docker/ini/debug.ini": ini },
      "docker/nginx.conf": nginx(join("/srv", web)),
      "docker/start.sh": start(fpmPrefix),
      "docker/fpm.conf": "[global]\nerror_log = /tmp/fpm.log\ninclude = /srv/docker/pool*.conf\n",
      "docker/pool.conf":
        `[www]\nuser = www-data\nlisten = 9000\npm = static\npm.max_children = 3\n${pool}\n`,
      "compose.yaml": stringify({
        services: {
          db: { ...common, command: "/bin/sleep 900", environment: { PATH: "/nowhere" } },
          [SERVICE]: {
            ...common,
            command: "sh /srv/docker/start.sh",
            working_dir: "/srv",
            volumes: [".:/srv"],
            ports: [`127.0.0.1:${this.webPort}:80`],
            extra_hosts: HOST_GATEWAY,
            ...service,
            environment: {
              ...ini && { PHP_INI_SCAN_DIR: ":/srv/docker/ini" },
              ...service.environment,
            },
            // Has Compose recreate it, whatever else has changed.
            labels: { round: crypto.randomUUID() },
          },
          ...more,
        },
      }, { aliasDuplicateObjects: false }),
    });
    await this.sh("docker compose up -d --remove-orphans");
    await this.ready();
  }

  /** Until nginx and FPM answer, which runs no script. */
  ready() {
    const check = `exit(@fsockopen("127.0.0.1", 9000) && @fsockopen("127.0.0.1", 80) ? 0 : 1);`;
    const line = `docker compose exec -T ${SERVICE} php -n -r '${check}'`;
    return eventually(() => this.sh(line).then(() => true), "the shop is up");
  }

  async [Symbol.asyncDispose]() {
    await this.sh("docker compose down --remove-orphans").catch(() => {});
    await removeMounted(this.root);
  }
}
