/** Codex repeats these in every tool, and other clients keep only the first 512 characters. */
export const INSTRUCTIONS =
  `Debug live PHP from the symptom, before you grep. Launch with request or run_command; paths are host paths.
A wrong, missing or unsaved text or number: add track (and trace, if computed). A redirect, 403 or what never happens: add trace. Both quote the deciding source with values, so you need not reopen it. An error or failed SQL: just launch. Then ask trace: call, hook, writes.
Loops: log. Slow: profile. To look around: breakpoints; end a pause with run or detach. No connection: doctor.`;
