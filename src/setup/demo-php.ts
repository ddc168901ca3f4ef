import { poll } from "../deadline.ts";
import { Failure } from "../failure.ts";
import { runProcess, startProcess } from "../host/process.ts";
import { findProgram, type Platform } from "../host/shell.ts";
import VERSIONS_PHP from "../php/scripts/versions.php" with { type: "text" };
import { withoutOpenTag } from "../php/snippet.ts";

export const LOOPBACK = "127.0.0.1";

const START_MS = 30_000;
const POLL_MS = 20;

export interface PhpServer extends AsyncDisposable {
  readonly url: string;
  /** The free port that its Xdebug dials. */
  readonly dbgPort: number;
}

function howToInstall(platform: Platform): string {
  if (platform === "darwin") return "With Homebrew: brew install php && pecl install xdebug";
  const guide = "https://xdebug.org/docs/install";
  return platform === "linux"
    ? `On Debian or Ubuntu: sudo apt install php-cli php-xdebug. Elsewhere, see ${guide}`
    : `Install PHP and Xdebug 3: see ${guide}`;
}

/** Says which PHP and Xdebug are on PATH, and fails unless they can run the demo. */
export async function describePhp(signal: AbortSignal): Promise<string> {
  const unfit = (cause: string): Failure =>
    new Failure(`Cannot run the demo: ${cause}. ${howToInstall(Deno.build.os)}`);
  if (!findProgram("php", Deno.cwd(), Deno.env.toObject())) throw unfit("there is no php on PATH");
  const { stdout, stderr } = await runProcess(["php", "-r", withoutOpenTag(VERSIONS_PHP)], {
    env: { XDEBUG_MODE: "off" },
    timeoutMs: START_MS,
    signal,
  });
  const [, php, xdebug] = /^versions (\S+) (\S*)/m.exec(stdout) ?? [];
  if (!php) throw unfit(`php does not run (${(stderr + stdout).trim() || "no output"})`);
  if (parseFloat(php) < 7.4) throw unfit(`it needs PHP 7.4 or later, and php is ${php}`);
  if (!xdebug) throw unfit(`PHP ${php} has no Xdebug`);
  if (parseFloat(xdebug) < 3) throw unfit(`it needs Xdebug 3, and PHP has Xdebug ${xdebug}`);
  return `PHP ${php} with Xdebug ${xdebug}`;
}

/** Serves the shop with PHP's built-in server, whatever the machine's ini files say of Xdebug. */
export async function servePhp(root: string, signal: AbortSignal): Promise<PhpServer> {
  const { webPort, dbgPort } = freePorts();
  const settings = [
    `xdebug.client_host=${LOOPBACK}`,
    `xdebug.client_port=${dbgPort}`,
    "xdebug.discover_client_host=0",
    "xdebug.start_with_request=trigger",
    "xdebug.trigger_value=",
    "opcache.enable=0",
  ].flatMap((setting) => ["-d", setting]);
  const php = startProcess(["php", ...settings, "-S", `${LOOPBACK}:${webPort}`, "-t", "public"], {
    cwd: root,
    env: { XDEBUG_MODE: "debug", XDEBUG_CONFIG: "" },
  });
  let hasExited = false;
  php.exited.then(() => hasExited = true);
  const wait = { timeoutMs: START_MS, signal };
  if (await poll(async () => hasExited || await accepts(webPort), wait, POLL_MS) && !hasExited) {
    return { url: `http://${LOOPBACK}:${webPort}`, dbgPort, [Symbol.asyncDispose]: php.end };
  }
  await php.end();
  throw new Failure(
    `Cannot run the demo: PHP's built-in server did not start. Check that php -S ${LOOPBACK}:${webPort} ` +
      `works.\n${php.stderr.text().trim()}`,
  );
}

function freePorts(): { webPort: number; dbgPort: number } {
  using web = Deno.listen({ hostname: LOOPBACK, port: 0 });
  using dbg = Deno.listen({ hostname: LOOPBACK, port: 0 });
  return { webPort: web.addr.port, dbgPort: dbg.addr.port };
}

async function accepts(port: number): Promise<boolean> {
  try {
    (await Deno.connect({ hostname: LOOPBACK, port })).close();
    return true;
  } catch {
    return false;
  }
}
