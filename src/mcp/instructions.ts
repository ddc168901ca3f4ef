/** Codex repeats these in every tool, and other clients keep only the first 512 characters. */
export const INSTRUCTIONS =
  `Debug live PHP from the symptom, before you grep. Launch with request or run_command; paths are host paths.
A wrong or missing text or number: add track. An error, redirect, 403 or failed query: just launch it. Then ask trace: a filter or listener (hook), who set it (writes), one call's values (call).
Values across a loop: log. Slow: profile. To look around: breakpoints; end a pause with run or detach. If Xdebug never connects, call doctor.`;
