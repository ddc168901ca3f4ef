import { posix } from "node:path";
import type { Motion } from "../../../dbgp/engine.ts";
import { leadOf } from "../../../frameworks/stacks.ts";
import { exitScopesIn, type ExitStatement } from "../../../php/source/exits.ts";
import type { ExitSite } from "../../../project/functions/outline.ts";
import type { Place } from "../../../project/place.ts";
import type { Origin, TriggerSpec } from "../../api.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { withRole } from "./origin.ts";
import type { EffectSetup } from "./setup.ts";

/** Each line breakpoint slows every statement of the script, so few are set at a time. */
const MAX_LINES = 12;
/** A request is short enough to bear this many lines that it may never load. */
const MAX_UNRELATED_LINES = 4;
/** A function or a line that has run this often without ending the script is left alone. */
const MAX_PASSES = 50;
const MAX_FUNCTIONS = 1000;
const FRAMEWORK_FUNCTIONS = withRole("mayExit");

/** A statement with an `exit` that has begun, and after which nothing else has run so far. */
interface BegunExit {
  readonly exit: ExitStatement;
  readonly depth: number;
}

/**
 * Finds the `exit` that ends a script. Before PHP 8.4 the engine cannot halt at one, so this halts
 * at the statements that hold one, while their function runs, and sees whether another follows.
 */
export class ExitObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  readonly #isRequest: boolean;
  readonly #url: string;
  #functions = new Map<string, ExitSite>();
  /** The scopes whose lines are bound, with the name under which each was called. */
  readonly #active = new Map<ExitSite, string | undefined>();
  readonly #passes = new Map<ExitSite | ExitStatement, number>();
  readonly #frameworkSites: ExitSite[] = [];
  #calls: BindingRequest[] = [];
  #begun: BegunExit | undefined;

  constructor(setup: EffectSetup, trigger: TriggerSpec) {
    this.#setup = setup;
    this.#isRequest = trigger.kind !== "command";
    this.#url = trigger.kind === "request" ? trigger.request.url : "";
    this.#bindCalls();
  }

  /** A file's top level has no name to halt at, so the likely ones are bound from the start. */
  async start(): Promise<void> {
    const { outline: { exits }, session: { engine, files } } = this.#setup;
    const { path, isProject } = files.place({ uri: engine.info.fileUri, line: 0 });
    const source = isProject ? await files.source(path, { mayEvaluate: false }) : undefined;
    const text = source?.lines.join("\n") ?? "";
    const others = exits.filter((site) => site.kind === "file" && site.path !== path);
    const areFew = others.flatMap((site) => site.exits).length <= MAX_UNRELATED_LINES;
    const wordsOfUrl = new Set(this.#url.split(/[/?&=.#]/));
    for (const site of others) {
      // A router or a front controller loads the file that the URL names.
      const isLikely = text.includes(posix.basename(site.path)) ||
        wordsOfUrl.has(posix.parse(site.path).name);
      if (isLikely || (areFew && this.#isRequest)) this.#active.set(site, undefined);
    }
    const top = source && /\b(exit|die)\b/i.test(text) &&
      exitScopesIn(await source.syntax()).find(({ kind }) => kind === "file");
    const early = top ? top.exits.filter(({ isUndecidable }) => !isUndecidable) : [];
    if (top && early.length > 0) {
      this.#active.set({ ...top, exits: early, path, engineNames: [] }, undefined);
    }
    // By now the session knows its service, which may have other paths in its closures' names.
    this.#bindCalls();
  }

  bindings(): BindingRequest[] {
    const { separatesReturns } = this.#setup.session.engine.can;
    const requests: BindingRequest[] = [];
    for (const [site, name] of [...this.#active].reverse()) {
      if (requests.length >= MAX_LINES) break;
      const lines = site.exits.filter((exit) => !this.#isWornOut(exit)).map(({ line }) => line);
      for (const line of [...lines.slice(0, MAX_LINES), ...site.safeLine ? [site.safeLine] : []]) {
        requests.push({ type: "line", place: this.#placeOf(site, line) });
      }
      if (name && separatesReturns) requests.push({ type: "return", name, isQuiet: true });
    }
    return [...requests, ...this.#calls];
  }

  onFunctionHit({ type, name }: FunctionHit): Promise<void> {
    const site = this.#functions.get(name);
    if (!site) return Promise.resolve();
    this.#active.delete(site);
    if (type === "call") {
      this.#pass(site);
      if (this.#isWornOut(site)) this.#bindCalls();
      else this.#active.set(site, name);
    }
    return Promise.resolve();
  }

  async motion(halt: Halt): Promise<Motion | undefined> {
    if (!this.#begun) return undefined;
    return await halt.depth() > this.#begun.depth ? "step_out" : "step_over";
  }

  async onHalt(halt: Halt): Promise<void> {
    if (halt.thrown) this.#withdraw();
    if (halt.kind !== "statement") return;
    const earlier = this.#begun;
    if (earlier) await this.#review(earlier, halt);
    if (halt.hit?.type === "call") await this.#enterFrameworkFunction(halt, halt.hit.name);
    const { bindings } = this.#setup.session;
    for (const site of this.#active.keys()) {
      const isAt = (line: number): boolean =>
        bindings.covers(this.#placeOf(site, line), halt.place);
      const exit = site.exits.find(({ line }) => isAt(line));
      // In `if ($x) exit;` the second halt on the line is at the exit itself.
      if (exit) return await this.#begin(halt, exit, { isSecondHalt: earlier?.exit === exit });
      if (site.safeLine && isAt(site.safeLine)) this.#active.delete(site);
    }
  }

  /** A framework's code is too large to search beforehand, so a file is read when project code calls into it. */
  async #enterFrameworkFunction(halt: Halt, name: string): Promise<void> {
    if (!FRAMEWORK_FUNCTIONS.includes(name) || this.#functions.has(name)) return;
    const source = leadOf(await halt.frames()) && await halt.source();
    const { path, line } = halt.place;
    const scope = source &&
      exitScopesIn(await source.syntax()).find((each) =>
        each.kind === "named" && each.line <= line && line <= each.endLine
      );
    if (!scope) return;
    const site = { ...scope, path, engineNames: [name] };
    this.#frameworkSites.push(site);
    this.#active.set(site, name);
    this.#bindCalls();
  }

  /** The script may end without another halt, so the ending is noted now, and withdrawn if wrong. */
  async #begin(
    halt: Halt,
    exit: ExitStatement,
    { isSecondHalt }: { isSecondHalt: boolean },
  ): Promise<void> {
    const frames = await halt.frames();
    // An exit in a shutdown function ends a script that has ended already.
    if (frames.at(-1)?.name !== "{main}" || frames.some(({ line }) => line === 0)) return;
    this.#pass(exit);
    const place = { ...halt.place, line: exit.exitLine };
    // The caller of a function that only ends the script is the one that decided to.
    const caller = frames.find((frame) => frame.isProject && frame.path !== place.path);
    const isCalled = caller && frames[0] && !/^(require|include)|\{closure/.test(frames[0].name) &&
      frames[1] === caller;
    const lead = leadOf(frames);
    const leads = place.isProject ? [place, ...isCalled ? [caller] : []] : lead && [lead];
    // A tool that exits with no project line behind it has most often just finished.
    if (!leads) return;
    // The call of `dd` and the like says more than the exit within it.
    if (!place.isProject && (this.#setup.log.ending?.by ?? "exit") !== "exit") return;
    const origin: Origin = { place, name: frames[0]?.name ?? "", leads };
    this.#begun = { exit, depth: await halt.depth() };
    // A nested exit that runs gets a halt of its own.
    if (exit.isNested && !exit.isConclusive && !isSecondHalt) return;
    const isGuess = !exit.isConclusive && (!isSecondHalt || exit.sharesLine);
    this.#setup.log.ending = { by: "exit", origin, isGuess, isOfChild: this.#setup.isChild };
  }

  /** After an exit only destructors and shutdown functions run, and the latter have no {main} below. */
  async #review({ depth }: BegunExit, halt: Halt): Promise<void> {
    if (await halt.depth() > depth) return;
    const frames = await halt.frames();
    const goesOn = frames.at(-1)?.name === "{main}" && !frames[0]?.name.endsWith("__destruct") &&
      frames.every(({ line }) => line > 0);
    if (goesOn) this.#withdraw();
    this.#begun = undefined;
  }

  #withdraw(): void {
    if (this.#begun && this.#setup.log.ending?.by === "exit") this.#setup.log.ending = undefined;
    this.#begun = undefined;
  }

  #bindCalls(): void {
    const { outline, session: { files } } = this.#setup;
    const named = [...this.#frameworkSites, ...outline.exits].flatMap((site) =>
      site.engineNames.map((name): [string, ExitSite] => [
        name.replace(site.path, () => files.enginePath(site.path) ?? site.path),
        site,
      ])
    );
    this.#functions = new Map(named.slice(0, MAX_FUNCTIONS));
    this.#calls = [
      ...[...this.#functions].filter(([, site]) => !this.#isWornOut(site)).map(([name]) => name),
      ...FRAMEWORK_FUNCTIONS.filter((name) => !this.#functions.has(name)),
    ].map((name) => ({ type: "call", name }));
  }

  #pass(subject: ExitSite | ExitStatement): void {
    this.#passes.set(subject, (this.#passes.get(subject) ?? 0) + 1);
  }

  #isWornOut(subject: ExitSite | ExitStatement): boolean {
    return (this.#passes.get(subject) ?? 0) > MAX_PASSES;
  }

  #placeOf({ path }: ExitSite, line: number): Place {
    const { paths } = this.#setup.session.files;
    return { path, line, shown: paths.show(path), isProject: paths.isProjectCode(path) };
  }
}
