import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "../../src/failure.ts";
import { type ProcessOptions, runProcess } from "../../src/host/process.ts";

export const CHECKOUT = fileURLToPath(new URL("../../", import.meta.url));

const STEP_MS = 10 * 60_000;

/** Runs a program, and gives its stdout. If it fails, `trouble` leads its own words. */
export async function step(
  argv: readonly string[],
  trouble: string,
  options: ProcessOptions = {},
): Promise<string> {
  const { code, stdout, stderr } = await runProcess(argv, { ...options, timeoutMs: STEP_MS });
  if (code === 0) return stdout;
  throw new Failure(`${trouble}\n${stripVTControlCharacters(stdout + stderr).trim()}`);
}

/** Runs a script's work, and turns an expected failure into its message and exit code 1. */
export async function reportingFailure(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    Deno.exitCode = 1;
  }
}
