import { type Bytes, toText } from "../bytes.ts";
import type { Engine } from "../dbgp/engine.ts";
import { Snippet, type SnippetCall } from "../php/snippet.ts";
import PROBE_PHP from "../php/snippets/probe.php" with { type: "text" };
import RELAY_PHP from "../php/snippets/relay.php" with { type: "text" };
import FACTS_PHP from "../php/snippets/server-facts.php" with { type: "text" };
import SIDECAR_PHP from "../php/snippets/sidecar.php" with { type: "text" };
import { Obstacle, type OutputMode } from "./obstacle.ts";

const FACTS = new Snippet("XdbgServerFacts", FACTS_PHP);
const PROBE = new Snippet("XdbgProbe", PROBE_PHP);
const SIDECAR = new Snippet("XdbgSidecar", SIDECAR_PHP);
/** Only code with frames can halt a step, which `endScript` relies on. */
const RELAY = new Snippet("XdbgRelay", RELAY_PHP, { hasFrames: true, needs: [FACTS, SIDECAR] });

/** What `server-facts.php` finds. */
export interface ServerFacts {
  readonly sapi: string;
  /** The script serves one request, and is neither a command nor a worker that serves many. */
  readonly isRequest: boolean;
  /** The script that the server was asked for. */
  readonly script: Bytes;
  /** Xdebug's modes besides `debug`. */
  readonly modes: readonly string[];
  readonly isProfiling: boolean;
  readonly canSetIni: boolean;
  /** The names of Xdebug's triggers that the request carries. */
  readonly triggers: readonly string[];
  /** Where this PHP can reach xdbg. */
  readonly addresses: readonly string[];
  /** In a private server, its folder. */
  readonly privateFolder: Bytes;
  readonly extensions: readonly string[];
  /** The caches in shared memory that are on. */
  readonly caches: readonly string[];
  readonly rewindsXml: boolean;
  readonly hasSignals: boolean;
}

export interface ProbeOrder {
  readonly mode: OutputMode;
  /** The path of the script's files, without their extensions. */
  readonly stem: string;
  readonly settings: Readonly<Record<string, string>>;
  /** SIGWINCH is to stop the trace. */
  readonly stopsOnSignal: boolean;
  /** The script is about to enter the file that a private server prepends. */
  readonly isInPrepend: boolean;
}

/** Our PHP in one debugged script. */
export class Probe {
  readonly engine: Engine;
  #facts: Promise<ServerFacts> | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
  }

  facts(): Promise<ServerFacts> {
    return this.#facts ??= this.#call(FACTS.call("read"));
  }

  async makeFolder(name: string): Promise<string> {
    const folder = toText(await this.#call<Bytes>(PROBE.call("makeFolder", name)));
    // The sidecar will remove this folder, so it must be no other.
    if (!folder.endsWith(name)) throw new Obstacle("unwritable");
    return folder;
  }

  async removeFolder(folder: string): Promise<void> {
    await this.engine.call(PROBE.call("removeFolder", folder));
  }

  /** Gives the paths of the notes, and of Xdebug's own file if the mode has one. */
  async start(order: ProbeOrder): Promise<{ notes: string; output: string | undefined }> {
    const { mode, stem, settings, stopsOnSignal } = order;
    const paths = await this.#call<Bytes[]>(
      PROBE.call("start", mode, stem, settings, stopsOnSignal),
    );
    const [notes, output] = paths.map((path) => toText(path));
    if (notes === undefined) throw new Obstacle("unwritable", stem);
    // The trace is still suspended and so misses that file. The next step leaves it.
    if (order.isInPrepend) await this.engine.resume("step_into");
    if (mode === "trace") {
      this.engine.surroundEvaluations(PROBE.bareCall("suspend"), PROBE.bareCall("resume"));
    }
    return { notes, output };
  }

  /** Writes the notes so far. */
  async note(): Promise<void> {
    await this.engine.call(PROBE.call("note"));
  }

  async markThrow(line: number, property: string): Promise<void> {
    await this.engine.call(PROBE.call("markThrow", line, property));
  }

  async traceAssignments(isOn: boolean): Promise<void> {
    await this.engine.call(PROBE.call("traceAssignments", isOn));
  }

  async stopTrace(): Promise<void> {
    await this.engine.call(PROBE.call("stop"));
  }

  async startSidecar(env: Record<string, string>, endsWithRequest: boolean): Promise<void> {
    const answer = await this.#call<Bytes>(SIDECAR.call("start", env, endsWithRequest));
    if (answer === "disabled") throw new Obstacle(answer, "proc_open");
    if (answer === "noProgram") throw new Obstacle(answer);
    if (answer !== "connected") throw new Obstacle("failed", toText(answer) || "php did not start");
  }

  /** Gives the request to the sidecar at `address`. The script itself is still able to run. */
  async handOver(address: string, key: string): Promise<void> {
    const disabled = await this.#call<string>(RELAY.call("handOver", address, key));
    if (disabled !== "") throw new Obstacle("disabled", disabled);
  }

  /** Ends the script before its first statement. Its shutdown functions still run. */
  async endScript(): Promise<void> {
    await this.engine.call(PROBE.call("removeUnwantedFiles", ""));
    if (!this.engine.can.haltsInShutdownEval) return await this.engine.stop();
    // Xdebug 3.5 crashes on a `stop` that comes before any step.
    await this.engine.resume("step_into");
    const [top] = await this.engine.stack(0);
    // A script without statements has ended by itself, and this is our shutdown function.
    if (top && !top.uri.includes("debug-eval")) await this.engine.stop();
    else await this.engine.leave("detach");
  }

  async #call<T>(call: SnippetCall): Promise<T> {
    const result = await this.engine.call<T>(call);
    if (result !== undefined) return result;
    throw new Obstacle(
      "failed",
      "PHP did not run xdbg's code; disable_functions may forbid a part of it",
    );
  }
}
