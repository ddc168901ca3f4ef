export interface ProcessRow {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
}

/** The host's processes, on Linux and macOS. Empty where they cannot be listed. */
export async function listProcesses(): Promise<ProcessRow[]> {
  try {
    if (Deno.build.os === "linux") return linuxPids().flatMap(readStat);
    const { stdout } = await new Deno.Command("ps", {
      args: ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="],
      stdin: "null",
    }).output();
    return parsePs(new TextDecoder().decode(stdout));
  } catch {
    return [];
  }
}

export function linuxPids(): number[] {
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter(Number.isInteger);
}

function readStat(pid: number): ProcessRow[] {
  try {
    const stat = Deno.readTextFileSync(`/proc/${pid}/stat`);
    const [, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [{ pid, parent: Number(parent), group: Number(group) }];
  } catch {
    return []; // It has just exited.
  }
}

export function parsePs(output: string): ProcessRow[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) *$/gm)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }));
}

/** The members of `leader`'s process group, and all their descendants. */
export function familyOf(leader: number, table: readonly ProcessRow[]): ProcessRow[] {
  const children = Map.groupBy(table, ({ parent }) => parent);
  const family = new Set(table.filter(({ group }) => group === leader));
  for (const { pid } of family) children.get(pid)?.forEach((child) => family.add(child));
  return [...family];
}
