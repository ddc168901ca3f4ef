// What runs inside the container. The sh scripts need only /proc and tools that busybox has too.
import { Failure } from "../failure.ts";
import { shellQuote } from "./shell.ts";

export interface ContainerCommand {
  readonly command: string;
  /** A path in the container. */
  readonly cwd?: string;
  readonly env: Record<string, string>;
  /** Settings such as `client_port=9003`. They follow the container's own, and so win. */
  readonly xdebugConfig: string;
}

export interface Worker {
  readonly pid: number;
  /** Field 22 of /proc/PID/stat, which tells a process from a later one with the same pid. */
  readonly startTime: string;
  readonly hostname: string;
}

/** What a script prints when it did its job. Exec prefixes add their own lines and exit codes. */
export const DONE = "xdbg:done";

export function exportsScript(env: Record<string, string>): string {
  return Object.entries(env).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      throw new Failure(`Cannot set the variable "${name}": use only letters, digits and _.`);
    }
    return `export ${name}=${shellQuote(value)}; `;
  }).join("");
}

export function commandScript({ command, cwd, env, xdebugConfig }: ContainerCommand): string {
  const config = 'export XDEBUG_CONFIG="${XDEBUG_CONFIG:+$XDEBUG_CONFIG }"' +
    `${shellQuote(xdebugConfig)}; `;
  // A new shell, because /proc shows only the environment that a process started with.
  return exportsScript(env) + (xdebugConfig ? config : "") +
    (cwd ? `cd -- ${shellQuote(cwd)} || exit; ` : "") + `exec sh -c -- ${shellQuote(command)}`;
}

function markerFunctions(token: string): string {
  return String.raw`exec 2>/dev/null
export LC_ALL=C
marker=${shellQuote(`DBGP_COOKIE=${token}`)}
is_marked() { tr '\n\0' '\1\n' <"/proc/$1/environ" | grep -qxF -e "$marker"; }
`;
}

export function endMarkedScript(token: string): string {
  // All are stopped first, or the shell of an `a; b` could see a end and start b.
  // One grep narrows down hundreds of processes, but only some builds of it read past a NUL.
  // For the others, `read` does: it drops them.
  return markerFunctions(token) + String.raw`candidates() {
  if printf 'a\0b' | grep -qF b; then grep -lF -e "$marker" /proc/[0-9]*/environ
  else for file in /proc/[0-9]*/environ; do
    while IFS= read -r line || [ -n "$line" ]; do case $line in *"$marker"*) echo "$file"; break ;; esac; done <"$file"
  done; fi
}
marked() { for pid in $(candidates | cut -d/ -f3); do is_marked "$pid" && echo "$pid"; done; }
signal() { pids=$(marked); [ -n "$pids" ] || exit 0; kill -"$1" $pids; }
signal STOP; kill -TERM $pids; kill -CONT $pids
for pause in 0.02 0.08 0.2; do sleep $pause; signal 0; done
for round in 1 2 3 4 5; do signal KILL; sleep 0.02; done`;
}

export function signalMarkedScript(pid: number, token: string, signal: "URG" | "WINCH"): string {
  return `${markerFunctions(token)}is_marked ${pid} && kill -${signal} ${pid} && echo ${DONE}`;
}

export function killWorkerScript({ pid, startTime, hostname }: Worker): string {
  return `[ "$(uname -n)" = ${shellQuote(hostname)} ] || exit
case $(tr '\\0' ' ' </proc/${pid}/cmdline) in 'php-fpm: pool '*) ;; *) exit ;; esac
stat=$(cat /proc/${pid}/stat) || exit
set -- \${stat##*) }
[ "\${20}" = ${shellQuote(startTime)} ] && kill -KILL ${pid} && echo ${DONE}`;
}
