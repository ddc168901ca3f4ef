import type { Action } from "../debugger/launch/trigger.ts";

/** Why a finished request or command never got as far as Xdebug, where it shows that itself. */
export function triggerFailure(action: Action): string | undefined {
  const streams = action.kind === "request"
    ? [action.exchange.body]
    : [action.stderr, action.stdout];
  const output = streams.map((stream) => stream.ends(4000)).join("\n");
  if (/Parse error(<\/b>)?:/.test(output)) {
    return "The entry script has a syntax error, so PHP never started it. Fix that and rerun.";
  }
  if (action.kind === "command") {
    const code = action.exit?.code;
    if (code === 126 || code === 127 || /Could not open input file|can't cd to/.test(output)) {
      return "The command did not start. Check its name, its path and cwd.";
    }
    return /is not running|No such container|Cannot connect to the Docker daemon/.test(output)
      ? "The container is not running. Start it and rerun."
      : undefined;
  }
  const { status = 0, headers = [] } = action.exchange.head ?? {};
  if (headers.some(([name]) => /^x-powered-by$/i.test(name))) return undefined;
  if (status >= 502) return "The web server could not reach PHP. Check that PHP-FPM runs.";
  return status >= 300 && status < 500
    ? "The web server most likely answered this itself, without PHP. Check the URL."
    : undefined;
}
