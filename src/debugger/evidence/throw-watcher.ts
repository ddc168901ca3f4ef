import type { Motion } from "../../dbgp/engine.ts";
import { FATAL_ERRORS, type Thrown } from "../../dbgp/packets.ts";
import { uriFromPath } from "../../project/paths.ts";
import type { Wish } from "../breakpoints/bindings.ts";
import { showPlacesIn } from "../place.ts";
import type { Observer } from "../session/driver.ts";
import type { Link } from "../session/link.ts";
import type { Moment } from "../session/moment.ts";
import { sceneOf } from "../session/stop.ts";
import { entriesIn, textOf } from "../values/evaluator.ts";
import { quietly, quoted } from "../values/php.ts";
import { catchLine, isInFinally } from "./catch-blocks.ts";
import type { Cause, ThrowLog, ThrowRecord } from "./throw-log.ts";

const PROJECT_FRAMES_KEPT = 3;
/** Later throws keep only their nearest project frame. */
const THROWS_KEPT_IN_FULL = 30;
/** `finally` blocks and destructors run between a throw and its catch. */
const MAX_STEPS_TO_CATCH = 40;

/** The chain of the exception of this class that a local variable holds. Its getters are final. */
function chainInScope(className: string): string {
  return quietly(`(static function($locals,$class){foreach($locals as $e)
if($e instanceof \\Throwable&&\\explode("\\0",\\get_class($e))[0]===$class){$chain=[];
for(;$e&&\\count($chain)<10;$e=$e->getPrevious())
$chain[]=[\\explode("\\0",\\get_class($e))[0],\\substr($e->getMessage(),0,2000),$e->getFile(),"{$e->getLine()}"];
$chains[]=$chain;}return \\array_merge(...\\array_map(static function($c){return \\array_merge($c,[[]]);},$chains??[[]]));})
(\\get_defined_vars(),${quoted(className)})`);
}

/** An exception between its throw and its catch. */
interface Flight {
  readonly record: ThrowRecord;
  steps: number;
  /** Of the stack, at the `finally` or the destructor that runs for it. */
  height?: number;
  /** Thrown in there. */
  nested?: ThrowRecord;
}

/**
 * Takes a snapshot at each throw, since the stack is gone by the time that we know which one
 * mattered. It then steps to the catch: how far an exception got is the best sign of that.
 */
export class ThrowWatcher implements Observer {
  readonly #log: ThrowLog;
  readonly #link: Link;
  #latest: ThrowRecord | undefined;
  #flight: Flight | undefined;

  constructor(log: ThrowLog, link: Link) {
    this.#log = log;
    this.#link = link;
  }

  wishes(): Wish[] {
    const names = this.#log.isWatching ? ["Exception", "Error", ...FATAL_ERRORS] : FATAL_ERRORS;
    return names.map((name) => ({ type: "exception", name }));
  }

  motion(): Promise<Motion | undefined> {
    return Promise.resolve(this.#flight && (this.#flight.steps === 0 ? "step_into" : "step_over"));
  }

  async observe(moment: Moment): Promise<void> {
    const { thrown } = moment;
    if (thrown && moment.isDying) await this.#noteFatal(thrown, moment);
    else if (thrown && moment.kind === "throw") await this.#noteThrow(thrown, moment);
    else if (this.#flight && moment.kind === "statement") await this.#follow(this.#flight, moment);
  }

  async #noteThrow(thrown: Thrown, moment: Moment): Promise<void> {
    const latest = this.#latest;
    if (latest?.caught && isSame(latest.thrown, thrown) && await isThrownAgain(latest, moment)) {
      latest.caught = undefined;
      this.#flight = { record: latest, steps: 0 };
      return;
    }
    const callers = this.#log.tellsCallersApart ? await moment.frames() : [];
    const { record, isKept } = this.#log.add(thrown, moment.place, { callers });
    this.#latest = record;
    if (isKept) await snapshot(record, moment);
    // Cleaning up after one exception, PHP has met another. Usually that is caught on the spot.
    if (this.#flight?.height !== undefined) this.#flight.nested = record;
    else this.#flight = isKept ? { record, steps: 0 } : undefined;
  }

  async #noteFatal(thrown: Thrown, moment: Moment): Promise<void> {
    const chain = parseUncaught(thrown.message);
    const [uncaught] = chain;
    // The text of an anonymous class's exception ends at the NUL in its name.
    const isIt = ({ className, message }: Thrown): boolean =>
      uncaught
        ? className === uncaught.className &&
          (!this.#flight?.nested || isSame(uncaught, { className, message }))
        : message === thrown.message || thrown.message === `Uncaught ${className}`;
    const known = [this.#latest, this.#flight?.record].find((record) =>
      record && this.#log.isWatching && isIt(record.thrown)
    );
    this.#flight = undefined;
    const { record, isKept } = known
      ? { record: known, isKept: false }
      : this.#log.add(uncaught ?? thrown, moment.place, { isFatal: true });
    record.endedTheScript = true;
    record.caught = undefined;
    record.origin = uncaught?.at ?? `${moment.place.shown}:${moment.place.line}`;
    if (chain.length > 1) record.previous = chain.slice(1);
    if (isKept) await snapshot(record, moment);
  }

  async #follow(flight: Flight, moment: Moment): Promise<void> {
    const [frames, source, own] = await Promise.all([
      moment.frames(),
      moment.source(),
      this.#chainOf(flight.record.thrown),
    ]);
    const [frame] = frames;
    // One that escapes a `finally` takes the place of the first, which becomes its previous.
    const nested = flight.nested && await this.#chainOf(flight.nested.thrown);
    const isReplaced = nested?.slice(1).some((cause) => isSame(cause, flight.record.thrown));
    const [record, chain] = isReplaced && flight.nested
      ? [flight.nested, nested]
      : [flight.record, own];
    moment.arrivedBy = record.thrown;
    const isCleaningUp = frames.length > (flight.height ?? Infinity) ||
      frame?.name.endsWith("__destruct") ||
      (source && isInFinally(source, moment.place.line));
    if (!chain && isCleaningUp) {
      flight.height = Math.min(frames.length, flight.height ?? Infinity);
      if (++flight.steps >= MAX_STEPS_TO_CATCH) this.#flight = undefined;
      return;
    }
    this.#flight = undefined;
    this.#latest = record;
    if (frame) {
      record.caught = {
        frame: { ...frame, line: source ? catchLine(source, frame.line) : frame.line },
        height: frames.length,
      };
    }
    record.origin = chain?.[0]?.at;
    if (chain) record.previous = chain.slice(1);
  }

  async #chainOf(thrown: Thrown): Promise<Cause[] | undefined> {
    const { engine, files } = this.#link;
    const chains: Cause[][] = [[]];
    for (const link of entriesIn(await engine.evaluate(chainInScope(thrown.className)))) {
      const [className, message = "", file = "", line] = entriesIn(link.value).map(({ value }) =>
        textOf(value)
      );
      if (className === undefined) chains.push([]);
      else {
        const { shown } = files.place({ uri: uriFromPath(file), line: 0 });
        chains.at(-1)?.push({
          className,
          message: showPlacesIn(message, files.paths),
          at: `${shown}:${line}`,
        });
      }
    }
    return chains.find(([head]) => head && isSame(head, thrown));
  }
}

/** By their starts, as long messages are cut in different places. */
export function isSame(a: Thrown, b: Thrown): boolean {
  const start = ({ message }: Thrown): string => message.replace(/\0.*/s, "").slice(0, 200);
  return a.className === b.className && start(a) === start(b);
}

async function isThrownAgain({ caught, place }: ThrowRecord, moment: Moment): Promise<boolean> {
  const frames = await moment.frames();
  const isFirstPlace = moment.place.path === place.path && moment.place.line === place.line;
  const text = (await moment.source())?.line(frames[0]?.line ?? 0) ?? "";
  const isNearby = frames.at(-(caught?.height ?? 0))?.name === caught?.frame.name;
  return isNearby &&
    (/\bthrow\s+\$/.test(text) || !isFirstPlace && frames.length === caught?.height);
}

async function snapshot(record: ThrowRecord, moment: Moment): Promise<void> {
  const frames = record.frames = await moment.frames();
  const wanted = record.order > THROWS_KEPT_IN_FULL ? 1 : PROJECT_FRAMES_KEPT;
  const depths: number[] = [];
  for (const [depth, frame] of frames.entries()) {
    if (depths.length > wanted) break;
    if (frame.isProject && !await moment.isBuiltin(frames, depth)) depths.push(depth);
  }
  // A handler that turns a warning into an exception is not at fault, nor a function given a bad argument.
  const { className, message } = record.thrown;
  const blamesCaller = className.endsWith("ErrorException") ||
    (className === "TypeError" && /, called in /.test(message));
  const chosen = depths.slice(blamesCaller && depths[0] === 0 && depths.length > 1 ? 1 : 0).slice(
    0,
    wanted,
  );
  for (const depth of wanted > 1 || chosen.length === 0 ? new Set([...chosen, 0]) : chosen) {
    record.scenes.set(depth, await sceneOf(moment, depth));
  }
}

/** PHP's "Uncaught" text lists the chain from its root; this gives the outermost first. */
function parseUncaught(message: string): Cause[] {
  if (!message.startsWith("Uncaught ")) return [];
  return message.slice("Uncaught ".length).split("\n\nNext ").flatMap((part) => {
    const [, className, text = "", at = ""] =
      /^([^\s:]+)(?:: (.*))? in ([^\n]+:\d+)\nStack trace:/s.exec(part) ?? [];
    return className ? [{ className, message: text, at }] : [];
  }).reverse();
}
