import { parseArgs } from "node:util";
import { Failure } from "../failure.ts";
import { nearest } from "../suggest.ts";

export interface Flag {
  readonly help: string;
  /** The value's name in the help, such as `PORT`. A flag without one is a switch. */
  readonly value?: string;
  /** The name of a value that a switch may be given after `=`. */
  readonly optionalValue?: string;
  readonly short?: string;
  readonly repeatable?: boolean;
}

export interface Arguments {
  /** Each flag's values in order, by its name without dashes. A switch holds `"true"`. */
  readonly flags: Readonly<Record<string, readonly string[]>>;
  /** All flags as they followed each other, for those whose order matters. */
  readonly ordered: readonly (readonly [name: string, value: string])[];
  readonly positionals: readonly string[];
}

export interface Subcommand {
  readonly name: string;
  /** What follows the name in the usage line. */
  readonly usage: string;
  readonly summary: string;
  readonly flags: Readonly<Record<string, Flag>>;
  readonly takesPositionals?: boolean;
  /** Returns the exit code. Heavy modules are imported in here, to keep start-up quick. */
  run(args: Arguments): Promise<number>;
}

/** A mistake on the command line: exit code 2. */
export class UsageFailure extends Failure {}

export function parseFlags(argv: readonly string[], known: Record<string, Flag>): Arguments {
  const options = Object.fromEntries(
    Object.entries(known).map(([name, { value, short }]) => [
      name,
      { type: value ? "string" as const : "boolean" as const, ...(short ? { short } : {}) },
    ]),
  );
  // Not strict, so that values may start with a dash and the messages are our own.
  const { tokens, positionals } = parseArgs({
    args: [...argv],
    options,
    strict: false,
    tokens: true,
  });
  const flags: Record<string, string[]> = {};
  const ordered: [string, string][] = [];
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const flag = Object.hasOwn(known, token.name) ? known[token.name] : undefined;
    if (!flag) {
      const meant = nearest(token.name, Object.keys(known));
      throw new UsageFailure(
        `Unknown flag ${token.rawName}${meant ? `: did you mean --${meant}?` : "."}`,
      );
    }
    // A multipart body starts with dashes too.
    const swallowedAFlag = !token.inlineValue && /^--([a-z][a-z-]*(=|$)|$)/.test(token.value ?? "");
    if (flag.value && (token.value === undefined || swallowedAFlag)) {
      throw new UsageFailure(`${token.rawName} needs a value: ${token.rawName} ${flag.value}`);
    }
    if (!flag.value && !flag.optionalValue && token.value !== undefined) {
      throw new UsageFailure(`${token.rawName} takes no value.`);
    }
    const earlier = flag.repeatable ? flags[token.name] ?? [] : [];
    flags[token.name] = [...earlier, token.value ?? "true"];
    ordered.push([token.name, token.value ?? "true"]);
  }
  return { flags, ordered, positionals };
}
