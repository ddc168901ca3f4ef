import assert from "node:assert/strict";
import { sleep } from "../../src/deadline.ts";
import { Failure } from "../../src/failure.ts";
import type { RunningProcess } from "../../src/host/process.ts";

export const PATIENT = { timeoutMs: 60_000 };
export const bytesOf = (text: string) => new TextEncoder().encode(text);

export const failure = (pattern: RegExp) => (error: unknown) => {
  assert.ok(error instanceof Failure, String(error));
  assert.match(error.message, pattern);
  return true;
};

export async function until<T>(check: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENT.timeoutMs;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`Never came true: ${check}`);
}

/** The first `count` lines that a process prints, as numbers. */
export async function printedPids(running: RunningProcess, count = 1): Promise<number[]> {
  await until(() => running.stdout.text().split("\n").length > count);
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
