import { output } from "../support/stack.ts";

async function processes() {
  const table = await output(["ps", "-A", "-o", "pid=,ppid=,rss=,stat="]);
  return table.split("\n").map((row) => {
    const [pid, parent, kilobytes, state] = row.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), megabytes: kilobytes / 1024, state };
  });
}

export async function isAlive(pid) {
  return (await processes()).some((each) => each.pid === pid && !each.state.startsWith("Z"));
}

/** Resident memory, child processes (zombies too) and, on Linux, open sockets, pipes and files. */
export async function usageOf(pid) {
  const all = await processes();
  return {
    megabytes: Math.round(all.find((each) => each.pid === pid).megabytes),
    children: all.filter(({ parent }) => parent === pid).length,
    descriptors: Deno.build.os === "linux" ? [...Deno.readDirSync(`/proc/${pid}/fd`)].length : 0,
  };
}
