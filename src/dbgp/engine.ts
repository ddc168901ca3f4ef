import { type Bytes, toText } from "../bytes.ts";
import { within } from "../deadline.ts";
import { Failure } from "../failure.ts";
import { PROCESS } from "../php/facts.ts";
import { GUARD, type Snippet, type SnippetCall } from "../php/snippet.ts";
import { unserialize } from "../php/unserialize.ts";
import { type Entry, type Value } from "../php/value.ts";
import { type Capabilities, capabilitiesOf } from "./capabilities.ts";
import { breakpointCommand, type Command, type EngineBreakpoint } from "./command.ts";
import { Connection, type Disconnected, type Socket } from "./connection.ts";
import {
  breakOf,
  type EngineBreak,
  type EngineFrame,
  type EngineInfo,
  type EngineNotice,
  framesOf,
  hitCountsOf,
  infoOf,
  isOutsideCode,
  noticeOf,
} from "./packets.ts";
import { entriesOf, holdsFloat } from "./value.ts";
import { childNamed, contentOf, type Element } from "./xml.ts";

const INIT_TIMEOUT_MS = 5000;
const FAREWELL = { timeoutMs: 500 };
const SMALL: Shape = { depth: 2, children: 100, bytes: 64 * 1024 };
/** To Xdebug, a limit of 0 bytes is none. */
const WHOLE_STRING: Shape = { ...SMALL, bytes: 0 };

/** Gives the real path of the script, whose mapped one the engine has already told us. */
const END_PATH_MAPPING = '\\ini_get("xdebug.path_mapping")&&\\ini_set("xdebug.path_mapping","0")' +
  "?\\get_included_files()[0]??0:0";

const LIFT_LIMITS = GUARD.bareCall("liftLimits");
const RESTORE_LIMITS = GUARD.bareCall("restoreLimits");
/** While PHP holds a result of this size, it may be unable to take its memory limit back. */
const LARGE_RESULT_BYTES = 32 * 1024;

export type { EngineBreakpoint };
export type Motion = "run" | "step_into" | "step_over" | "step_out";

/** How much of a value one read fetches. */
export interface Shape {
  readonly depth: number;
  readonly children: number;
  readonly bytes: number;
}

/** Xdebug's commands, in plain values. What the engine refuses comes back as `undefined`. */
export class Engine {
  readonly can: Capabilities;
  readonly #connection: Connection;
  readonly #declared = new Set<Snippet>();
  readonly #features = new Map<string, number>();
  #info: EngineInfo;
  #canEvaluate = true;
  #isOutsideCode = false;
  #resumedAt: number | undefined;
  #ranMs = 0;

  /** Waits for the peer's `init`, and closes the socket if none comes. */
  static async greet(socket: Socket, trace?: (line: string) => void): Promise<Engine> {
    const connection = new Connection(socket, trace);
    const timer = setTimeout(() => connection.close("the peer never sent init"), INIT_TIMEOUT_MS);
    try {
      return new Engine(connection, infoOf(await connection.init));
    } finally {
      clearTimeout(timer);
    }
  }

  private constructor(connection: Connection, info: EngineInfo) {
    this.#connection = connection;
    this.#info = info;
    this.can = capabilitiesOf(info.xdebugVersion, info.phpVersion);
  }

  get info(): EngineInfo {
    return this.#info;
  }

  /** For when the first file that PHP runs is one of ours. */
  renameScript(fileUri: string): void {
    this.#info = { ...this.#info, fileUri };
  }

  get closed(): Promise<Disconnected> {
    return this.#connection.closed;
  }

  /** The script was resumed, and has not halted since. */
  get isRunning(): boolean {
    return this.#resumedAt !== undefined;
  }

  /** How long the script has run, without its halts. */
  get runningMs(): number {
    return this.#ranMs + (this.#resumedAt === undefined ? 0 : performance.now() - this.#resumedAt);
  }

  /** Whether the next halt at a return brings the value. It comes closed, so that less is opened. */
  askForReturnValues(isOn: boolean): void {
    this.setFeature("breakpoint_include_return_value", Number(isOn));
    if (isOn) this.setFeature("max_depth", 0);
  }

  onNotice(listener: (notice: EngineNotice) => void): void {
    this.#connection.onNotify = (packet) => {
      const notice = noticeOf(packet);
      if (notice) listener(notice);
    };
  }

  /** Travels with the next command. An engine that lacks the feature ignores it. */
  setFeature(name: string, value: number): void {
    if (this.#features.get(name) === value) return;
    this.#features.set(name, value);
    this.#connection.send({ name: "feature_set", options: { n: name, v: value } }).catch(() => {});
  }

  /** Switches Xdebug's own path mapping off for this script, since xdbg maps the real paths itself. */
  async useRealPaths(): Promise<void> {
    const script = this.can.mapsPaths && await this.evaluate(END_PATH_MAPPING);
    if (!script || script.kind !== "string") return;
    this.renameScript(`file://${encodeURIComponent(toText(script.bytes))}`);
  }

  /** `undefined` when the script has ended. */
  async resume(motion: Motion): Promise<EngineBreak | undefined> {
    this.#resumedAt = performance.now();
    const reply = await this.#connection.send({ name: motion });
    this.#ranMs = this.runningMs;
    this.#resumedAt = undefined;
    this.#canEvaluate = true;
    const engineBreak = reply.attributes.status === "break" ? breakOf(reply) : undefined;
    this.#isOutsideCode = engineBreak?.line === 0 &&
      (isOutsideCode(engineBreak) || !this.can.haltsInShutdownEval);
    return engineBreak;
  }

  async stackDepth(): Promise<number> {
    return Number((await this.#ask({ name: "stack_depth" }))?.attributes.depth) || 0;
  }

  async stack(onlyDepth?: number): Promise<EngineFrame[]> {
    // Xdebug 3.0 crashes as it looks for the running file.
    if (this.#isOutsideCode) return [];
    const reply = await this.#ask({ name: "stack_get", options: { d: onlyDepth } });
    return reply ? framesOf(reply) : [];
  }

  /** At a return. The engine opens each object in reach, which some react to. */
  async returnValue(shape: Shape): Promise<Value | undefined> {
    const command = { name: "property_get", options: { n: "$__RETURN_VALUE", c: 1 } };
    return (await this.#readExactly(command, shape))?.[0]?.value;
  }

  /** Until the next resume, whatever would evaluate PHP gives `undefined` instead. */
  suspendEvaluation(): void {
    this.#canEvaluate = false;
  }

  /** Always in the top frame. The result must hold no object: see `returnValue`. */
  async evaluate(php: string, shape = SMALL, isDeferred = false): Promise<Value | undefined> {
    return (await this.#read({ name: "eval", data: php, isDeferred }, shape))?.[0]?.value;
  }

  /** Declares a class of ours, once. The command travels with the next one. */
  declare(snippet: Snippet): void {
    if (this.#declared.has(snippet) || !this.#canEvaluate) return;
    if (snippet !== GUARD) this.declare(GUARD);
    const missing = snippet.withNeeds.filter((each) => !this.#declared.has(each));
    for (const each of missing) this.#declared.add(each);
    const declarations = missing.map(({ declaration }) => declaration);
    // Once the script has run, it may have left too little memory to compile a class in.
    const commands = this.#ranMs > 0 && snippet !== GUARD
      ? [LIFT_LIMITS, ...declarations, RESTORE_LIMITS]
      : declarations;
    for (const data of commands) this.#connection.send({ name: "eval", data }).catch(() => {});
  }

  /**
   * What a method of ours returns, which `T` must describe: its strings are `Bytes`. `undefined` if
   * it threw. All commands leave in the same write.
   */
  async call<T>({ snippet, code }: SnippetCall, depth = 0): Promise<T | undefined> {
    this.declare(snippet);
    const data = depth > 0 ? GUARD.bareCall("takeResult") : code;
    const [, entries] = await Promise.all([
      depth > 0 && this.assign("\\XdbgGuard::$result", code, depth),
      this.#read({ name: "eval", data, isConfidential: snippet.isConfidential }, WHOLE_STRING),
    ]);
    const reply = entries?.[0]?.value;
    if (reply?.kind === "string" && reply.size > LARGE_RESULT_BYTES) {
      this.#connection.send({ name: "eval", data: RESTORE_LIMITS }).catch(() => {});
    }
    return (reply?.kind === "string" ? unserialize(reply.bytes) : undefined) as T | undefined;
  }

  /** Has one expression run before all that is evaluated at a halt, and another after it. */
  surroundEvaluations(before: string, after: string): void {
    this.#connection.surroundEvaluations({
      before: { name: "eval", data: before },
      after: { name: "eval", data: after },
    });
  }

  /** Runs `target = php` in the frame at `depth`. */
  async assign(target: string, php: string, depth: number): Promise<boolean> {
    const options = { n: target, d: depth };
    const reply = await this.#ask({ name: "property_set", options, data: php });
    return reply?.attributes.success === "1";
  }

  /** The file must exist: asking for a missing one puts a warning into the application's output. */
  async source(uri: string): Promise<Bytes | undefined> {
    const reply = await this.#ask({ name: "source", options: { f: uri } });
    return reply && contentOf(reply);
  }

  async setBreakpoint(breakpoint: EngineBreakpoint): Promise<string | undefined> {
    const isExact = breakpoint.type === "line" && breakpoint.isExact;
    if (isExact) this.setFeature("resolved_breakpoints", 0);
    const reply = this.#ask(breakpointCommand(breakpoint));
    if (isExact) this.setFeature("resolved_breakpoints", 1);
    return (await reply)?.attributes.id ?? undefined;
  }

  async removeBreakpoint(id: string): Promise<void> {
    await this.#ask({ name: "breakpoint_remove", options: { d: id } });
  }

  async hitCount(id: string): Promise<number> {
    const reply = await this.#ask({ name: "breakpoint_get", options: { d: id } });
    return (reply && hitCountsOf(reply).get(id)) ?? 0;
  }

  async hitCounts(): Promise<Map<string, number>> {
    return hitCountsOf(await this.#connection.send({ name: "breakpoint_list" }));
  }

  /** Lets a script that waits for us go on (`detach`) or ends it (`stop`), and closes. */
  async leave(how: "detach" | "stop"): Promise<void> {
    await within(this.#connection.send({ name: how }).catch(() => {}), FAREWELL);
    this.close();
  }

  /** As `leave("stop")`, but it fails unless the engine confirms that the script will not go on. */
  async stop(): Promise<void> {
    await this.#connection.send({ name: "stop" });
    this.close();
  }

  close(): void {
    this.#connection.close();
  }

  async #ask(command: Command): Promise<Element | undefined> {
    const isEvaluation = command.name === "eval" || command.name === "property_set";
    if (isEvaluation && !this.#canEvaluate) return undefined;
    const reply = await this.#connection.send(command);
    const error = childNamed(reply, "error");
    if (error?.attributes.code === "1") {
      throw new Failure(`Xdebug could not parse ${command.name}. Check the name or path given.`);
    }
    return error ? undefined : reply;
  }

  /** Before 3.5 Xdebug rounds floats to `precision` digits, so that 0.1 + 0.2 would read 0.3. */
  async #readExactly(command: Command, shape: Shape): Promise<Entry[] | undefined> {
    const rounded = await this.#read(command, shape);
    if (this.can.sendsExactFloats || !rounded?.some(holdsFloat)) return rounded;
    // One write, so that the setting is back even if we die before the replies come.
    const [, exact] = await Promise.all([
      this.call(PROCESS.call("raisePrecision")),
      this.#read(command, shape),
      this.call(PROCESS.call("restorePrecision")),
    ]);
    return exact;
  }

  async #read(command: Command, shape: Shape): Promise<Entry[] | undefined> {
    this.setFeature("max_depth", shape.depth);
    this.setFeature("max_children", shape.children);
    this.setFeature("max_data", shape.bytes);
    const reply = await this.#ask(command);
    return reply && entriesOf(reply);
  }
}
