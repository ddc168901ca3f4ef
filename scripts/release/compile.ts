import { dirname, join } from "node:path";
import { Failure } from "../../src/failure.ts";
import { HEAP_FLAG } from "../../src/runtime.ts";
import { prove } from "./prove.ts";
import { step } from "./step.ts";
import { isProgramFor, programName, type Target } from "./targets.ts";

/** Compiles the bundle in a folder beside it, and gives the program's path once it has passed its checks. */
export async function compile(
  bundle: string,
  target: Target,
  env: Record<string, string> = {},
): Promise<string> {
  const { triple } = target;
  const program = join(dirname(bundle), triple, programName(target));
  await Deno.mkdir(dirname(program), { recursive: true });
  const flags = [
    "-A",
    HEAP_FLAG,
    "--no-config",
    "--no-check",
    `--target=${triple}`,
    `--output=${program}`,
  ];
  await step(
    [Deno.execPath(), "compile", ...flags, bundle],
    `Cannot compile for ${triple}: deno compile failed. It must download its runtime, denort, from ` +
      "dl.deno.land. Release from a machine that reaches it, or install without compiling: " +
      "scripts/install-from-source.",
    { cwd: dirname(bundle), env },
  );
  if (!isProgramFor(target, await Deno.readFile(program))) {
    throw new Failure(
      `Cannot release for ${triple}: deno compile made a program for another platform. ` +
        "Unset DENORT_BIN, which gives every target the same runtime.",
    );
  }
  if (triple === Deno.build.target) await prove([program]);
  return program;
}
