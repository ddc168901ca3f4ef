import { hint } from "../../audience.ts";
import { plural } from "../text.ts";

/** A debug error in JSON without its stack traces, or `undefined` if `text` has none. */
export function withoutTraces(text: string): string | undefined {
  if (!/^\s*\{/.test(text) || !text.includes('"trace"')) return undefined;
  let hasTrace = false;
  try {
    const short = JSON.stringify(JSON.parse(text), (key, value: unknown) => {
      if (key !== "trace" || !Array.isArray(value)) return value;
      hasTrace = true;
      return `(${plural(value.length, "frame")}: ${hint("output", "--show body")})`;
    });
    return hasTrace ? short : undefined;
  } catch {
    return undefined;
  }
}
