import { hint } from "../../audience.ts";
import type { TracedCall } from "../../trace/answers/calls.ts";
import type {
  HookAnswer,
  HookCallback,
  HookFiring,
  IdleCallback,
  IdleOnHook,
} from "../../trace/answers/hook.ts";
import { at, clip, firstRows, lines, plural } from "../text.ts";
import { focusOnDifference } from "../changes.ts";
import { valueChanges } from "../../php/changes.ts";
import {
  fullPlace,
  rowsWithin,
  shortName,
  showArguments,
  showCall,
  showCode,
  showResult,
  showValue,
  showWrite,
  times,
} from "./parts.ts";

const MAX_IDLE = 5;
const OTHERS_BUDGET = 420;

export function formatHook(answer: HookAnswer, budget: number): string {
  const { count, firings, idle, misspelt, similar } = answer;
  const isWhole = !Number.isFinite(budget);
  const blocks = firings.map((firing) => ({ firing, text: formatFiring(firing, isWhole) }));
  const ranked = blocks.toSorted((a, b) => interest(b.firing) - interest(a.firing));
  const chosen = rowsWithin(ranked, budget, ({ text }) => text.length);
  const missing = count - chosen.reduce((sum, { firing }) => sum + firing.count, 0);
  const own = idle.filter(({ place, lead, removedAt, otherHook }) =>
    isWhole || place.isProject || lead || removedAt?.place.isProject ||
    count > 0 && !removedAt && !otherHook
  );
  return lines(
    count === 0 && formatUnfired(answer, budget),
    similar.length > 0 && `These did fire: ${clip(similar.join(", "), 500)}.`,
    blocks.filter((block) => chosen.includes(block)).map(({ text }) => text),
    missing > 0 && `(${plural(missing, "more firing")}${isWhole ? "" : hint(": add page 1", "")})`,
    firstRows(
      own.map(idleRow),
      isWhole ? Infinity : MAX_IDLE,
      (more) => `(${more} more never ran)`,
    ),
    misspelt && `${idleRow(misspelt)} to ${clip(misspelt.hook, 120)}, which never fired`,
  );
}

/** An application may have a hook system of its own, of whose firings xdbg knows nothing. */
function formatUnfired({ name, namesakes, hasKnownHooks }: HookAnswer, budget: number): string {
  const shown = clip(name, 120);
  const unknown = `No dispatcher that xdbg knows fired ${shown}`;
  if (namesakes.length === 0) {
    return hasKnownHooks
      ? `The trace has no firing of ${shown}.`
      : `${unknown}, and no call in project code got that name or bears it.`;
  }
  const blocks = namesakes.map(({ call, callbacks }) => ({
    callbacks,
    text: lines(
      `${showCall(call, 90)}  ${fullPlace(call)}`,
      callbacks.map((each) => ` ${showCall(each, 90)}${each.home ? `  ${at(each.home)}` : ""}`),
    ),
  }));
  const ranked = blocks.toSorted((a, b) => b.callbacks.length - a.callbacks.length);
  const chosen = rowsWithin(ranked, budget, ({ text }) => text.length);
  return lines(
    `${unknown}. These calls got that name or bear it, each with what it called by a variable:`,
    blocks.filter((block) => chosen.includes(block)).map(({ text }) => text),
    chosen.length < blocks.length && `(there are more${hint(": add page 1", "")})`,
  );
}

function interest({ callbacks, holdsTracked }: HookFiring): number {
  const score = ({ call, effect, stop }: HookCallback): number =>
    (stop ? 4 : 0) + (effect === "changed" ? 2 : 1) * (call.home?.isProject ? 2 : 0.1);
  return callbacks.reduce((sum, callback) => sum + score(callback), holdsTracked ? 1000 : 0);
}

function formatFiring(firing: HookFiring, isWhole: boolean): string {
  const { kind, name, call, count, callbacks, skipped } = firing;
  const payload = call.args.filter((value, position) =>
    position > 1 || value.kind !== "string" || value.bytes !== name
  );
  const args = kind === "middleware" ? "" : `(${showArguments(payload, 100)})`;
  const alike = count > 1 ? `, and ${count - 1} more that went the same way` : "";
  const rows: string[] = [];
  let plain: string[] = [];
  const flush = (): void => {
    if (plain.length > 0) {
      rows.push(` ${clip(plain.join(", "), 400)}${kind === "filter" ? ": no change seen" : ""}`);
    }
    plain = [];
  };
  for (const callback of callbacks) {
    const isPlain = !callback.call.home?.isProject && callback.effect !== "changed" &&
      !callback.stop;
    if (isPlain && !isWhole) plain.push(shortName(callback.call.name).replace(/::handle$/, ""));
    else {
      flush();
      rows.push(` ${callbackRow(callback, firing)}`);
    }
  }
  flush();
  return lines(
    `#${call.number} ${kind}${kind === "middleware" ? "" : ` ${clip(name, 120)}`}${args}${
      kind === "filter" ? showResult(call, 80) : ""
    }  ${fullPlace(call)}${alike}`,
    rows.length > 0 ? rows : " no callbacks",
    skipped.length > 0 && ` skipped: ${clip(skipped.map(shortName).join(", "), 400)}`,
    otherRows(firing, isWhole ? Infinity : OTHERS_BUDGET),
  );
}

/** The firings that were folded into this one. An argument that is the same in all of them is `…`. */
function otherRows({ call, others, kind }: HookFiring, budget: number): string[] {
  if (kind === "middleware") return [];
  const varies = (position: number): boolean =>
    others.some(({ args }) =>
      JSON.stringify(args[position]) !== JSON.stringify(call.args[position])
    );
  const valuesOf = (each: TracedCall): string => {
    const args = each.args.map((value, position) => varies(position) ? showValue(value, 50) : "…")
      .filter((text, position, all) => text !== "…" || all[position - 1] !== "…");
    return `(${args.join(", ")})${kind === "filter" ? showResult(each, 50) : ""}`;
  };
  const rows = [...Map.groupBy([call, ...others], valuesOf)].slice(1)
    .map(([values, [first]]) => ` likewise #${first?.number} ${clip(values, 240)}`);
  const shown = rowsWithin(rows, budget, ({ length }) => length);
  return shown.length < rows.length
    ? [...shown, ` (others differ too${hint(": add page 1", "")})`]
    : shown;
}

const NONE_SKIPPED = "; no later listener was seen to be added";

/** One line for an event whose later listeners were kept from running. */
export function formatStoppedEvent(
  { kind, name, callbacks, skipped, count }: HookFiring,
): string[] {
  const event = name.includes(": ") ? clip(name, 120) : shortName(name);
  const others = skipped.length > 0
    ? `; skipped: ${clip(skipped.map(shortName).join(", "), 200)}`
    : NONE_SKIPPED;
  return callbacks.slice(-1).map(({ call, stop, returned }) => {
    if (kind === "middleware") {
      return `#${call.number} ${
        shortName(call.name)
      } ${stop} before the later middleware ran${others}`;
    }
    const place = returned?.place ?? call.home;
    // A `false` that is only handed on from another call is seldom meant to stop anything.
    const code = returned && returned.code.toLowerCase() !== "false"
      ? ` from ${showCode(returned.code, 50)}`
      : "";
    return `Event ${event} was stopped${times(count)}: #${call.number} ${
      shortName(call.name)
    } ${stop}${code}${place ? `  ${at(place)}` : ""}${others}`;
  });
}

function callbackRow(
  { call, given, effect, writes, stop }: HookCallback,
  { kind }: HookFiring,
): string {
  const [change, ...more] = given && call.result ? valueChanges("", given, call.result) : [];
  const outcome = change
    ? `CHANGED ${change.path && `${clip(change.path, 80)} `}${
      focusOnDifference(change.before, change.after, 160).join(" → ")
    }${more.length > 0 ? ` and ${more.length} more` : ""}`
    : kind === "filter"
    ? effect === "same" ? "unchanged" : "no change in the part that the trace has"
    : stop && call.result && stop !== "returned false" && `gave ${showValue(call.result, 80)}`;
  const notes = [
    stop && `STOPPED the rest: ${stop}`,
    outcome,
    ...writes.map((write) => showWrite(write, 60)),
  ];
  const told = notes.filter(Boolean).join("; ");
  return `#${call.number} ${shortName(call.name)}${call.home ? `  ${at(call.home)}` : ""}${
    told && `  ${told}`
  }`;
}

export function formatIdleHolder(callback: IdleOnHook): string {
  const never = callback.reason === "unfired" ? ", which never fired" : "";
  return `Its function is a callback of ${clip(callback.hook, 100)}${never}. ${
    idleRow(callback).replace("never", "Never")
  }`;
}

function idleRow(callback: IdleCallback): string {
  const why = {
    removed: callback.removedAt && `, and removed at ${fullPlace(callback.removedAt)}`,
    overrun: callback.removedAt &&
      `: the hook skips a priority after a callback that removes itself, as at ${
        fullPlace(callback.removedAt)
      }`,
    late: ", after the hook last fired",
    unfired: callback.otherHook ? ` to ${clip(callback.otherHook, 120)}, which never fired` : "",
    unknown: "",
  }[callback.reason];
  return `never ran: ${shortName(callback.name)}, added at ${fullPlace(callback)}${why}`;
}
