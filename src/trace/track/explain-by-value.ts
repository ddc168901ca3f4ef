/** Explains a value in vendor code, or where there is no source, by looking for the value itself. */

import { toBytes, toText } from "../../bytes.ts";
import { textOf, type Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import { isAssignment, latestEvents } from "../flow/body.ts";
import { describeCall, describePlace, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { channelRead } from "./crossings.ts";
import { leadOfLiteral } from "./echoed.ts";
import { leadsOfGeneratedLiteral } from "./generated-literals.ts";
import type { Explanation, FoundStep, Lead, Sought } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { codeAt, literalPartOf, literalsIn, projectFilesRun } from "./literals.ts";
import { fetchOfAttribute, nearestFetch } from "./nearest-fetch.ts";
import { Needle } from "./needle.ts";
import { formFields } from "./request-fields.ts";
import { mostAlike } from "./resemblance.ts";
import { describeUse } from "./statement-handles.ts";
import { uncalledFunctionAt } from "./uncalled.ts";

/** From this share on, an input is taken to be what a text was made from. */
const ALIKE = 0.4;
const MAX_CALLS_COMPARED = 40;

/** A point in a call's body that had the value. */
export interface ValuePoint {
  readonly frame: number;
  readonly before: number;
  /** Undefined for the call's result. */
  readonly place?: Place;
}

function argumentHolding(trace: Trace, call: number, sought: Sought): Lead | undefined {
  const holdings = trace.tracedArguments(call).map((traced) => sought.needle?.findTraced(traced));
  const position = holdings.findIndex(Boolean);
  const key = holdings[position]?.keys.at(-1);
  return position < 0
    ? undefined
    : { ...sought, key: key ?? sought.key, kind: "argument", call, position };
}

/** The latest call in the body that gave the value without having been given it. */
function producerIn(
  trace: Trace,
  { frame, before }: ValuePoint,
  sought: Sought,
): number | undefined {
  const { needle } = sought;
  const earlier = [...trace.children(frame)].filter((call) => trace.start(call) < before);
  return earlier.slice(-500).findLast((child) => {
    // Many a built-in returns 0, 1 or false for reasons of its own.
    const isPlain = trace.after(child) === child + 1 && !channelRead(trace.callee(child));
    if (!needle?.isDistinctive && isPlain && !trace.isProject(child)) return false;
    return needle?.findTraced(trace.tracedResult(child)) && !argumentHolding(trace, child, sought);
  });
}

/** The value came into the process by this built-in. */
export async function explainRead(
  searches: Searches,
  call: number,
  sought: Sought,
): Promise<Explanation | undefined> {
  const { trace } = searches;
  const channel = channelRead(trace.callee(call));
  if (!channel) return undefined;
  const crossing = await describeUse(searches, call, channel);
  const { keys, leaf } = sought.needle?.find(crossing.call.result) ?? {};
  const event = { kind: "read", crossing, key: keys?.at(-1), value: leaf } as const;
  const { place, lead } = crossing.call;
  const path = channel === "file" ? textOf(crossing.call.args[0]) : undefined;
  // An ini file spells an empty or common value in its own ways, such as `NO`, so its key finds the line.
  const isByKey = !sought.needle?.isDistinctive && crossing.call.name === "parse_ini_file";
  const name = isByKey ? sought.key ?? event.key : undefined;
  const spelled = name ? await Needle.spelled(toText(name)) : sought.needle;
  const [line] = path && spelled?.text ? await literalsIn(trace, [path], spelled) : [];
  if (line && !lead) return { step: line, leads: [] };
  const isRequestBody = crossing.call.args.some((path) =>
    path.kind === "string" && path.bytes === "php://input"
  );
  const input = isRequestBody && inputStep(searches, { place, lead, call }, sought, leaf);
  return {
    step: input || { place, lead, call, event },
    leads: line ? [{ kind: "found", step: line }] : [],
  };
}

function inputStep(
  { inputs }: Searches,
  at: Omit<FoundStep, "event">,
  { needle, key }: Sought,
  value?: Value,
): FoundStep | undefined {
  const input = inputs.find(({ bytes }) =>
    needle?.isIn(bytes) && (needle.isDistinctive || key !== undefined && bytes.includes(key))
  );
  if (!input || !needle) return undefined;
  const fields = formFields(input);
  const isName = key === needle.text;
  // The text may first be seen inside the whole URL, under a key such as REQUEST_URI.
  const isUnderItsName = !isName && key !== undefined && /\D/.test(key) &&
    input.bytes.includes(key);
  const [field, text] = isUnderItsName
    ? []
    : fields.find(([, text]) => needle.isIn(toBytes(text))) ??
      fields.find(([name, text]) => name === needle.text && text !== "") ?? [];
  const bytes = text === undefined ? needle.text : toBytes(text);
  const shown = text === undefined && value ||
    { kind: "string", bytes, size: bytes.length } as const;
  const under = field ?? (isName ? undefined : key);
  return { ...at, event: { kind: "input", name: input.name, key: under, value: shown } };
}

export async function explainByValue(
  searches: Searches,
  point: ValuePoint,
  sought: Sought,
): Promise<Explanation | undefined> {
  const { trace } = searches;
  if (!sought.needle) return undefined;
  if (!sought.isFirst) {
    const given = argumentHolding(trace, point.frame, sought);
    // An object that holds the value is most often asked for it by a getter.
    const isInObject = given?.kind === "argument" &&
      sought.needle.find(trace.argument(given.call, given.position))?.isInObject;
    const producer = producerIn(trace, point, sought);
    // Many a call is given a `false` or a 0 for other ends than its result.
    const isByChance = !sought.needle.isDistinctive && producer !== undefined &&
      trace.isProject(producer);
    const made: Lead | undefined = producer === undefined
      ? undefined
      : { ...sought, kind: "result", call: producer };
    const lead = point.place || isInObject || isByChance ? made ?? given : given ?? made;
    if (lead) return { leads: [lead] };
    // A line that spells the value out did not get it from an earlier sighting.
    const first = !isSpelledAt(trace, point, sought.needle) &&
      await searches.firstHolder(sought, point.before);
    const isAttribute = sought.isAttribute ||
      trace.callee(leadingCall(trace, point.frame)).shortName === "__get";
    const fetch = first && isAttribute && fetchOfAttribute(trace, first, point);
    if (first) return { leads: [fetch || nearestFetch(trace, first, point)] };
    if (!sought.needle.isDistinctive) return undefined;
  }
  return await explainBirth(searches, point, sought, sought.needle);
}

/** For a call's result, the lines that count are those that passed the value on. */
function isSpelledAt(trace: Trace, { frame, place }: ValuePoint, needle: Needle): boolean {
  if (!needle.isDistinctive) return false;
  const places = place ? [place] : trace.children(frame).take(MAX_CALLS_COMPARED)
    .filter((call) => argumentHolding(trace, call, { needle })).map((call) => trace.site(call));
  return places.some((each) => needle.isIn(literalPartOf(codeAt(trace, each))));
}

/** No earlier row holds the value, so it came from outside, from the source, or from other values. */
async function explainBirth(
  searches: Searches,
  point: ValuePoint,
  sought: Sought,
  needle: Needle,
): Promise<Explanation> {
  const { trace } = searches;
  const { frame } = point;
  const { kind, definition } = trace.callee(frame);
  const place = point.place ?? (kind === "builtin" ? undefined : trace.home(frame)) ??
    trace.site(frame);
  const at = { ...describePlace(trace, place, frame), call: frame };
  const input = inputStep(searches, at, sought, sought.leaf);
  if (input) return { step: input, leads: [] };
  const near = point.place
    ? { line: Math.max(1, place.line - 1), endLine: place.line + 40 }
    : definition;
  const [literal] = kind === "builtin" ? [] : await literalsIn(trace, [place.path], needle, near);
  const settings = literal ? await leadsOfGeneratedLiteral(trace, literal, sought) : [];
  if (settings.length > 0) return { leads: settings };
  if (literal) {
    return {
      step: { ...at, ...describePlace(trace, literal.place, frame), event: literal.event },
      leads: [],
    };
  }
  const transformed = transformation(trace, frame, needle);
  const keys = leadsOfTranslatedKey(trace, frame);
  if (transformed) return { ...transformed, leads: [...transformed.leads, ...keys] };
  const files = [...needle.isDistinctive ? projectFilesRun(trace) : [], place.path];
  for (const step of await literalsIn(trace, files, needle)) {
    const mayHaveRun = needle.isIn(literalPartOf(codeAt(trace, step.place))) &&
      !await uncalledFunctionAt(trace, step.place, needle);
    if (!mayHaveRun) continue;
    const settings = await leadsOfGeneratedLiteral(trace, step, sought);
    if (settings.length > 0) return { leads: settings.map((lead) => ({ ...lead, isGuess: true })) };
    return {
      leads: [{ ...await leadOfLiteral(trace, step, needle, { isOutput: true }), isGuess: true }],
    };
  }
  const leads = [...keys, ...alikeEvents(trace, point, needle)];
  const event = kind === "builtin" || !point.place
    ? { kind: "call", call: describeCall(trace, frame) } as const
    : { kind: "first", code: codeAt(trace, place) } as const;
  const lead = leadingCall(trace, frame);
  const gaveIt = lead && needle.findTraced(trace.tracedResult(lead));
  if (leads.length === 0 && gaveIt) return { leads: [{ kind: "operator", call: lead, needle }] };
  return { step: { ...at, event }, leads };
}

/** A translated text is there by the key that project code asked for. */
function leadsOfTranslatedKey(trace: Trace, frame: number): Lead[] {
  const translator = trace.stack(frame).find((call) =>
    trace.frameworks.translators.includes(trace.callee(call).name)
  );
  const call = translator === undefined ? 0 : leadingCall(trace, translator);
  const key = translator && trace.tracedArguments(translator)[0];
  const position = call && key ? trace.tracedArguments(call).indexOf(key) : -1;
  return position < 0 ? [] : [{ kind: "argument", call, position }];
}

/** The innermost function that was given something like the text, and returned the text. */
function transformation(trace: Trace, frame: number, needle: Needle): Explanation | undefined {
  let found: Explanation | undefined;
  for (const call of trace.stack(frame)) {
    if (trace.isProject(call) || !needle.findTraced(trace.tracedResult(call))) break;
    const leads = trace.arguments(call).flatMap((value, position) => {
      // The text itself may lie in the part of a list that the trace has cut.
      const alike = value.kind === "array" && value.isSizeUnknown
        ? undefined
        : mostAlike(needle.text, value);
      if (!alike || alike.share < ALIKE || alike.isInObject) return [];
      const key = alike.keys.at(-1);
      const lead: Lead = {
        kind: "argument",
        call,
        position,
        key,
        needle: Needle.ofValue(alike.leaf, key),
      };
      return { lead, share: alike.share };
    }).sort((a, b) => b.share - a.share).slice(0, 2).map(({ lead }) => lead);
    if (leads.length === 0) continue;
    if (trace.isFromProject(call)) return { leads: [{ kind: "operator", call, needle }] };
    const described = describeCall(trace, call);
    const { place, lead } = described;
    found = { step: { place, lead, call, event: { kind: "call", call: described } }, leads };
    // The function around a built-in has the better name.
    if (trace.callee(call).kind !== "builtin") break;
  }
  return found;
}

/** The latest results in the body that are like the text, which operators may have joined. */
function alikeEvents(trace: Trace, { frame, before }: ValuePoint, needle: Needle): Lead[] {
  const calls = latestEvents(trace, frame, before).flatMap((event) =>
    isAssignment(event) ? [] : event
  );
  return calls.slice(-MAX_CALLS_COMPARED).reverse().flatMap((call) => {
    const result = trace.result(call);
    const alike = result && mostAlike(needle.text, result);
    if (!alike || alike.share < ALIKE || alike.isInObject) return [];
    const lead: Lead = { kind: "result", call, needle: Needle.ofValue(alike.leaf), isGuess: true };
    return { lead, share: alike.share };
  }).sort((a, b) => b.share - a.share).slice(0, 1).map(({ lead }) => lead);
}
