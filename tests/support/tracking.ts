import { scenarios } from "./stack.ts";

/** For scenarios that rest on assignments, which Xdebug 3.0 does not trace. */
export function scenariosWithAssignments(register = scenarios()) {
  return (name, body) => register(name, (s) => s.xdebug >= 3.1 && body(s));
}

/** Tracks a text through a script, and gives the answer before its guesses. The source begins on line 2. */
export async function way({ write, call }, source, track) {
  await write({ "a.php": `<?php\n${source}` });
  const answer = await call("run_command", { command: "php a.php", track });
  return answer.split("Code that may bear")[0];
}
