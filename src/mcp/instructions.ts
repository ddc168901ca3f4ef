/** Some clients keep only the first 512 characters, so those hold the essentials. */
export const INSTRUCTIONS =
  `Debug live PHP instead of guessing or adding var_dump. Launch with request or run_command; paths are host paths.
- A 500 or a failed command: just launch it. The result has the exception and the variables at the throw.
- Values across a loop: launch with log.
- Which line made a value wrong: launch with record, then history variable. Input A works, B fails: record both, then history compare.
- Slow: profile.
- To look around: launch with breakpoints.
A stop already shows the source, variables and stack; step_over with count or until lists each line's changes. run returns the response. rerun repeats the launch after an edit, or with other options. Do not leave PHP paused: end with run or detach. If Xdebug never connects, call doctor.`;
