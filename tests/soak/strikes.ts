import { browse, eventually } from "../support/network.ts";
import { output } from "../support/stack.ts";

/** Prints the pid of the FPM that serves it. */
export const MASTER_PAGE = "<?php echo trim(shell_exec('ps -o ppid= -p ' . getmypid()));";

const halfOf = (bytes) => bytes.subarray(0, bytes.length >> 1);

async function killPhp({ stack, script }) {
  const pid = await eventually(script.pid, "the script starts");
  if (!await script.hasFinished()) await stack.shell(`kill -9 ${pid} || true`);
}

/** Without a container, FPM starts afresh and drops its workers, and a command's PHP is killed. */
async function restart(round) {
  const { stack, script, isCommand } = round;
  if (stack.container) await output(["docker", "restart", "-t", "0", stack.container]);
  else {
    const master = /^200 (\d+)\s*$/.exec(await browse(stack.url("master.php")))[1];
    const workers = () => stack.shell(`pgrep -P ${master}`).then((pids) => pids.split("\n"));
    const old = await workers();
    await stack.shell(`kill -USR2 ${master}`);
    if (isCommand && await script.pid()) await killPhp(round);
    await eventually(async () => !(await workers()).some((pid) => old.includes(pid)));
  }
  await stack.ready();
}

/** Takes the port as soon as xdbg lends it, as an IDE does that turns every connection down. */
async function takePort({ xdbgPort, held }) {
  const listener = await eventually(() => Deno.listen({ port: xdbgPort }), "the port is lent");
  const accepting = (async () => {
    for await (const conn of listener) conn.close();
  })();
  held.defer(async () => {
    listener.close();
    await accepting;
  });
}

/**
 * The faults. `harms` says what may come of one: `nothing`; `link`, the script runs on undebugged;
 * `silence`, neither side can know, and only the agent ends it; `php`, the script may die.
 * The script is kept paused for one that `isSlow`, which would otherwise come after its end.
 */
export const STRIKES = {
  "PHP killed": { harms: "php", isSlow: true, strike: killPhp },
  "socket cut": { harms: "link", strike: ({ relay }) => relay.cut() },
  "garbage": {
    harms: "link",
    strike: ({ relay, garbage }) =>
      relay.damageNext((link, bytes) => link.send(Uint8Array.of(0xFF, ...garbage, ...bytes))),
  },
  "half a packet, then the end": {
    harms: "link",
    strike: ({ relay }) =>
      relay.damageNext((link, bytes) => link.send(halfOf(bytes)).then(link.cut)),
  },
  "half a packet, then silence": {
    harms: "silence",
    strike: ({ relay }) =>
      relay.damageNext((link, bytes) => link.send(halfOf(bytes)).then(link.mute)),
  },
  "call cancelled": { harms: "nothing", strike: ({ agent }) => agent.cancel() },
  "container restarted": { harms: "php", isSlow: true, strike: restart },
  "port taken": { harms: "nothing", isSlow: true, strike: takePort },
  "port taken beforehand": { harms: "nothing", isEarly: true, strike: takePort },
};
