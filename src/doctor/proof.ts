import { join } from "node:path";
import * as z from "zod";
import type { WaitOptions } from "../deadline.ts";
import type { DebugEvent, StopEvent, TriggerSpec } from "../debugger/api.ts";
import type { Debugger } from "../debugger/debugger.ts";
import type { HttpRequest } from "../host/http.ts";
import type { Codebase } from "../project/codebase.ts";
import type { Place } from "../project/place.ts";
import type { Settings } from "../project/workspace.ts";
import { failed, type Finding, ok, type Step } from "./finding.ts";
import { digestOf, useRoot } from "./mapping.ts";
import { answerIn, commandLineFor, lastWords, withQuestion } from "../host/probe.ts";
import DIGESTS_PHP from "./php/digests.php" with { type: "text" };
import STAND_IN_PHP from "./php/stand-in.php" with { type: "text" };

const LINES_SEARCHED = 400;

export const READ_THE_LOG: Step = {
  text: "Have Xdebug say why: add this to PHP's settings, restart it, try again and read that file",
  add: ["xdebug.log=/tmp/xdebug.log"],
};

/** Proves breakpoints the way the tools set them, on a debugger that is the doctor's alone. */
export class Prover {
  readonly #debugger: Debugger;
  readonly #codebase: Codebase;
  readonly #settings: Settings;
  readonly #wait: WaitOptions;

  constructor(own: Debugger, codebase: Codebase, settings: Settings, wait: WaitOptions) {
    this.#debugger = own;
    this.#codebase = codebase;
    this.#settings = settings;
    this.#wait = wait;
  }

  /** `files` are host files that are the same where PHP runs. */
  async command(files: readonly string[]): Promise<Finding> {
    const target = await this.#firstStatement(files);
    if (!target) {
      return failed("command", "None of the files compared holds a statement to break at.", {
        text: "Check that --local-root names the project",
      });
    }
    const { path, line, shown } = target;
    const command = commandLineFor(withQuestion(STAND_IN_PHP, { path, line }));
    const event = await this.#launchAt(target, { kind: "command", command });
    if (isHit(event)) {
      await this.#debugger.control.resume({ motion: "run" }, this.#wait);
      return ok("command", `A command stopped at the breakpoint ${shown}:${line}`);
    }
    const said = lastWords(`${this.#debugger.stream("stderr")}${this.#debugger.stream("stdout")}`);
    const what = event.run.connections > 0
      ? `Xdebug connected, but the breakpoint at ${shown}:${line} was not hit.`
      : "Xdebug did not connect for a command, though PHP can reach xdbg.";
    return failed("command", said ? `${what} PHP said: ${said}.` : what, READ_THE_LOG);
  }

  /**
   * One request shows where the URL enters the project, and a second must stop there. Both are ended
   * at that statement. Gives the event when nothing connected.
   */
  async request(request: HttpRequest): Promise<Finding | DebugEvent> {
    const trigger: TriggerSpec = { kind: "request", request };
    const first = await this.#debugger.launch({ trigger, stopOnEntry: true }, this.#wait);
    if (first.kind !== "stop") return first;
    const entry = await this.#enterProject(first);
    await this.#debugger.control.leave("stop", this.#wait);
    if ("check" in entry) return entry;
    const second = await this.#launchAt(entry, trigger);
    await this.#debugger.control.leave("stop", this.#wait);
    const where = `the breakpoint ${entry.shown}:${entry.line}`;
    return isHit(second) ? ok("request", `A request stopped at ${where}`) : failed(
      "request",
      `Xdebug connected, but a request did not stop at ${where}.`,
      READ_THE_LOG,
    );
  }

  /** The request's first statement in a file that the host has too. */
  async #enterProject(
    { stop: { place, hostFile } }: StopEvent,
    mayStep = true,
  ): Promise<ProofPlace | Finding> {
    const codebase = this.#codebase;
    const code = withQuestion(DIGESTS_PHP, [place.path]);
    const answer = await this.#debugger.inspection.evaluate(
      code,
      0,
      { depth: 1, page: 1 },
      this.#wait,
    );
    const [digest] = answerIn(answer.output, z.array(z.string())) ?? [];
    if (hostFile && digestOf(hostFile) === digest) return { ...place, hostFile };
    const root = codebase.containerRootFor(place.path);
    const twin = root && join(codebase.paths.root, place.path.slice(root.length));
    if (root && twin && digestOf(twin) === digest) {
      const message = `The web server runs ${place.path}, which the mapping does not lead to.`;
      return failed("request", message, useRoot(root, this.#settings));
    }
    // A prepended file, or the framework of a plugin, comes first.
    const next = mayStep && !hostFile &&
      await this.#debugger.control.resume({ motion: "step_into", skipVendor: true }, this.#wait);
    if (next && next.kind === "stop") return await this.#enterProject(next, false);
    const how = hostFile ? `differs from ${place.shown}` : "is no file of this project";
    return failed("request", `The web server runs ${place.path}, which ${how}.`, {
      text: "Check that the URL is this project's, and that its server mounts the present code",
    });
  }

  async #firstStatement(files: readonly string[]): Promise<ProofPlace | undefined> {
    for (const hostFile of files) {
      const { file, source } = await this.#codebase.open(hostFile);
      const outline = await source.outline();
      for (let asked = 1; asked <= Math.min(source.lines.length, LINES_SEARCHED); asked++) {
        const line = outline.anchorAt(asked)?.engineLine;
        if (line !== undefined) return { ...file, line, hostFile };
      }
    }
    return undefined;
  }

  #launchAt({ hostFile, line }: ProofPlace, trigger: TriggerSpec): Promise<DebugEvent> {
    return this.#debugger.launch({ trigger, breakpoints: [`${hostFile}:${line}`] }, this.#wait);
  }
}

interface ProofPlace extends Place {
  readonly hostFile: string;
}

function isHit(event: DebugEvent): boolean {
  return event.kind === "stop" && event.stop.reason.kind === "breakpoint";
}
