/** The first Xdebug version that has each capability. */
const SINCE = {
  /** A break says which breakpoint caused it. */
  namesBreakpoints: [3, 1],
  /** PHP can send us a value with `xdebug_notify`, and go on. */
  sendsMessages: [3, 1],
  /** A trace in the tab-separated format has rows for assignments. */
  tracesAssignments: [3, 1],
  /** One function can have both a call and a return breakpoint. */
  separatesReturns: [3, 2],
  /** A halt that a call breakpoint or a signal caused is not repeated on the same statement. */
  haltsOnce: [3, 2],
  /** A step may halt in evaluated code that PHP calls at its end. Earlier versions crash there. */
  haltsInShutdownEval: [3, 2],
  /** A function's variables can still be evaluated at its return. */
  keepsFrameAtReturn: [3, 3],
  hasControlSocket: [3, 3],
  /** The init packet names the control socket whenever that is on. */
  announcesControlSocket: [3, 4],
  /** With `xdebug.path_mapping`, the engine reports the paths of its own map files. */
  mapsPaths: [3, 5],
  /** Floats come in full, whatever PHP's `precision` is. */
  sendsExactFloats: [3, 5],
} as const;

/** The first PHP version that has each capability. */
const SINCE_PHP = {
  /** `exit` is a function, at which the engine can halt. */
  callsExit: [8, 4],
  hasLazyObjects: [8, 4],
  hasHooks: [8, 4],
  /** `PDO::connect()` gives an object of the driver's own class. */
  hasPdoDrivers: [8, 4],
  /** A function gives the headers of the last URL that was opened. */
  keepsResponseHeaders: [8, 4],
} as const;

/** The PHP versions that lack a capability, from the first up to the one that was mended. */
const GAPS_IN_PHP = {
  /** A backtrace can be taken from the frame that runs a generator which is in a `yield from`. */
  tracesBelowDelegators: [[[8, 1], [8, 2, 25]], [[8, 3], [8, 3, 13]]],
} as const;

export type Capabilities = Readonly<
  Record<keyof typeof SINCE | keyof typeof SINCE_PHP | keyof typeof GAPS_IN_PHP, boolean>
>;

export function capabilitiesOf(xdebugVersion: string, phpVersion = ""): Capabilities {
  const versions = [[SINCE, xdebugVersion], [SINCE_PHP, phpVersion]] as const;
  const rows = versions.flatMap(([table, version]) =>
    Object.entries(table).map(([name, since]) => [name, isAtLeast(version, since)])
  );
  const gaps = Object.entries(GAPS_IN_PHP).map(([name, spans]) => [
    name,
    spans.every(([first, mended]) =>
      !isAtLeast(phpVersion, first) || isAtLeast(phpVersion, mended)
    ),
  ]);
  return Object.fromEntries([...rows, ...gaps]);
}

function isAtLeast(version: string, least: readonly number[]): boolean {
  const parts = version.split(".").map((part) => Number.parseInt(part) || 0);
  const differences = least.map((part, index) => (parts[index] ?? 0) - part);
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}
