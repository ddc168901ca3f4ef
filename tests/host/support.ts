import assert from "node:assert/strict";
import { Failure } from "../../src/failure.ts";
import type { RunningProcess } from "../../src/host/process.ts";
import { eventually } from "../support/network.ts";

export const PATIENT = { timeoutMs: 60_000 };
export const bytesOf = (text: string) => new TextEncoder().encode(text);

export const failure = (pattern: RegExp) => (error: unknown) => {
  assert.ok(error instanceof Failure, String(error));
  assert.match(error.message, pattern);
  return true;
};

/** The first `count` lines that a process prints, as numbers. */
export async function printedPids(running: RunningProcess, count = 1): Promise<number[]> {
  await eventually(() => running.stdout.text().split("\n").length > count);
  return running.stdout.text().split("\n").slice(0, count).map(Number);
}

/** A zombie counts as dead: nobody may be there to reap it. */
export function isAlive(pid: number): boolean {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", `${pid}`] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

export function tempFolder() {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "xdbg host " }));
  return {
    path,
    script(name: string, text: string): string {
      Deno.writeTextFileSync(`${path}/${name}`, text, { mode: 0o755 });
      return `${path}/${name}`;
    },
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}
