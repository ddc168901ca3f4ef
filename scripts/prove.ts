// Checks that a program is this version of xdbg and speaks MCP: deno run -A scripts/prove.ts PROGRAM
import { resolve } from "node:path";
import { Failure } from "../src/failure.ts";
import { prove } from "./release/prove.ts";
import { reportingFailure } from "./release/step.ts";

await reportingFailure(async () => {
  const [program, ...args] = Deno.args;
  if (!program) throw new Failure("Usage: deno run -A scripts/prove.ts PROGRAM [ARGUMENT...]");
  await prove([resolve(program), ...args]);
  console.log(`${program} starts, gives the right version and answers over MCP.`);
});
