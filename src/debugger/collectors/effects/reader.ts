import type { Engine } from "../../../dbgp/engine.ts";
import { type PhpArgument, Snippet } from "../../../php/snippet.ts";
import CONNECTIONS_PHP from "../../../php/snippets/effect-connections.php" with { type: "text" };
import MAIL_PHP from "../../../php/snippets/effect-mail.php" with { type: "text" };
import OPERANDS_PHP from "../../../php/snippets/effect-operands.php" with { type: "text" };
import QUERIES_PHP from "../../../php/snippets/effect-queries.php" with { type: "text" };
import STREAMS_PHP from "../../../php/snippets/effect-streams.php" with { type: "text" };
import EFFECTS_PHP from "../../../php/snippets/effects.php" with { type: "text" };
import type { Subclass } from "../../../project/functions/outline.ts";
import type { Effect, EffectKind } from "../../api.ts";
import type { BacktraceEntry } from "./origin.ts";

export const CORE: Snippet = new Snippet("XdbgEffects", EFFECTS_PHP);
export const CONNECTIONS: Snippet = new Snippet("XdbgConnections", CONNECTIONS_PHP, {
  needs: [CORE],
});
export const QUERIES: Snippet = new Snippet("XdbgQueries", QUERIES_PHP, { needs: [CONNECTIONS] });
export const MAIL: Snippet = new Snippet("XdbgMail", MAIL_PHP, { needs: [CORE] });
export const OPERANDS: Snippet = new Snippet("XdbgOperands", OPERANDS_PHP);
export const STREAMS: Snippet = new Snippet("XdbgStreams", STREAMS_PHP, { needs: [CORE] });
const SHAPE = { depth: 1, children: 1, bytes: 512 * 1024 };

/** A method of ours that describes one kind of call. */
export interface Reader {
  readonly snippet: Snippet;
  readonly method: string;
}

/** What a reader says of one call. With a `kind` it is something new, and has a stack. */
export interface CallReading
  extends Partial<Omit<Effect, "kind" | "origin" | "isRoutine" | "isUnfinished">> {
  readonly kind?: EffectKind | "socketWrite" | "response" | "stack";
  /** The method is the application's own version of the built-in. */
  readonly isOverride?: boolean;
  /** The milliseconds since the previous reading. */
  readonly elapsed?: number;
  /** A query's first bound values, each as its key and a literal. */
  readonly parameters?: readonly (readonly [string | number, string])[];
  readonly parameterCount?: number;
  readonly exitCode?: number;
  readonly stack?: number;
  readonly frames?: readonly BacktraceEntry[];
  /** Some PDO connection reports a failure only by its result. */
  readonly hasSilentPdo?: boolean;
  readonly subclasses?: readonly Subclass[];
  /** The working directory, for a relative path. */
  readonly folder?: string;
  /** The last bytes of a write to a socket. */
  readonly end?: string;
  /** The id of a curl handle that a multi handle runs, or of a process's resource. */
  readonly handle?: number;
  readonly transfers?: readonly CallReading[];
  /** What has become of the statements that the latest `multi_query` sent. */
  readonly laterResult?: CallReading;
  /** No later reading tells more of this transfer. */
  readonly isFinal?: boolean;
  /** The ids of a response and then of those among its callers' arguments, or of the objects that are sending a status. */
  readonly objects?: readonly string[];
  readonly thrown?: {
    readonly className: string;
    readonly message: string;
    readonly previous: string | null;
    readonly frames: readonly BacktraceEntry[];
  };
}

interface ReadingOptions {
  /** For the reader's method. */
  readonly options?: PhpArgument;
  /** The question leaves with the next command, so nobody may wait for it before that. */
  readonly isDeferred?: boolean;
}

/** Asks one session's PHP about the call at which it has halted. */
export class CallReader {
  readonly #engine: Engine;
  /** PHP sends each stack once, and its number after that. */
  readonly #stacks = new Map<number | undefined, readonly BacktraceEntry[]>();
  readonly #codes = new Map<string | undefined, string>();
  #readings = 0;
  #quickestRoundTrip = Infinity;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** A reading is empty where PHP could not give one. */
  async read(
    reader: Reader,
    name: string,
    { options, isDeferred }: ReadingOptions = {},
  ): Promise<CallReading> {
    this.#engine.declare(reader.snippet);
    const code = this.#codeOf(reader, name, options);
    const askedAt = performance.now();
    const answer = await this.#engine.evaluate(code, SHAPE, isDeferred).catch(() => undefined);
    // The JSON is all ASCII.
    const reading = parse(answer?.kind === "string" ? answer.bytes : "");
    this.#quickestRoundTrip = Math.min(this.#quickestRoundTrip, performance.now() - askedAt);
    if (reading.frames) this.#stacks.set(reading.stack, reading.frames);
    // PHP's clock runs on while it waits for this question, which is no part of the call's time.
    const ms = reading.ms ??
      (reading.elapsed && Math.max(0, reading.elapsed - this.#quickestRoundTrip));
    return { ...reading, ms, frames: this.#stacks.get(reading.stack) };
  }

  #codeOf({ snippet, method }: Reader, name: string, options: PhpArgument): string {
    const isFirst = this.#readings++ === 0;
    const key = options === undefined && !isFirst ? `${method} ${name}` : undefined;
    const code = this.#codes.get(key) ??
      CORE.bareCall(
        "read",
        [snippet.className, method],
        name.replace(/.*::/s, ""),
        options ?? [],
        isFirst,
      );
    if (key) this.#codes.set(key, code);
    return code;
  }
}

function parse(json: string): CallReading {
  try {
    return { ...JSON.parse(json) };
  } catch {
    return {};
  }
}
