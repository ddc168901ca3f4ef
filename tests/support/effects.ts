/** Runs a script, and gives the outcome and a function for the place of each mark. */
export async function run({ write, call, at }, name, code, options = {}) {
  await write({ [name]: `<?php\n${code}\n` });
  const outcome = await call("run_command", { command: `php ${name}`, ...options });
  return [outcome, (mark) => at(name, mark)];
}

export const NOTES = /( \([^()]*\))?/.source;
/** A whole line, with whatever rows and time it has before its place. */
export const line = (start, place) =>
  new RegExp(`^${RegExp.escape(start)}${NOTES} ← ${RegExp.escape(place)}$`, "m");
