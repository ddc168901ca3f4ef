/** Codex repeats these in every tool, and other clients keep only the first 512 characters. */
export const INSTRUCTIONS =
  `Debug live PHP instead of guessing or adding var_dump. Launch with request or run_command; paths are host paths.
A 500 or failed command: just launch it. Values across a loop: log. Which line made a value wrong: record, then history. Slow: profile. To look around: breakpoints.
End a pause with run or detach. If Xdebug never connects, call doctor.`;
