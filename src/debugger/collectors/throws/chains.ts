import { type Bytes, toText } from "../../../bytes.ts";
import { FRAMEWORKS } from "../../../frameworks/all.ts";
import { THROWS } from "../../../php/facts.ts";
import { LOCALS } from "../../../php/snippet.ts";
import type { Thrown } from "../../../php/thrown.ts";
import { compiledPlace, type Place } from "../../../project/place.ts";
import type { PreviousThrow, ThrowRecord } from "../../api.ts";
import type { SessionContext } from "../../session/context.ts";
import { isSameThrow } from "./throw-log.ts";

const DETAILS = Object.fromEntries(
  FRAMEWORKS.flatMap(({ throws }) => Object.entries(throws?.details ?? {})),
);

interface ChainLink {
  readonly className: Bytes;
  readonly message: Bytes;
  readonly file: Bytes;
  readonly line: number;
  readonly detail: Bytes;
}

/** An exception that a variable of the top frame holds. */
export interface HeldChain {
  /** Without its `$`. */
  readonly variable: string;
  readonly objectId: number;
  /** The lines of the innermost calls that were under way as it was made. */
  readonly callLines: readonly number[];
  /** The exception, and then its previous ones. */
  readonly links: readonly PreviousThrow[];
}

export async function chainsInScope(
  wantedClass: string | undefined,
  { engine, files }: SessionContext,
): Promise<HeldChain[]> {
  const found = await engine.call<[Bytes, number, number[], ChainLink[]][]>(
    THROWS.call("chains", LOCALS, wantedClass, DETAILS),
  );
  return (found ?? []).map(([variable, objectId, callLines, links]) => ({
    variable: toText(variable),
    objectId,
    callLines,
    links: links.map(({ className, message, file, line, detail }) => {
      const place = files.placeOf(toText(file), line);
      return {
        detail: toText(detail),
        className: toText(className),
        message: files.showPlacesIn(toText(message)),
        at: describePlace(place),
        place,
      };
    }),
  }));
}

export async function chainsLike(thrown: Thrown, context: SessionContext): Promise<HeldChain[]> {
  const chains = await chainsInScope(thrown.className, context);
  return chains.filter(({ links: [head] }) => head && isSameThrow(head, thrown));
}

/** A variable may still hold an earlier exception that reads the same. Its trace tells it from that of `record`. */
export function withoutOthers(
  chains: readonly HeldChain[],
  record: ThrowRecord,
  alike: readonly ThrowRecord[],
): HeldChain[] {
  const fits = ({ callLines }: HeldChain, { frames }: ThrowRecord): boolean =>
    callLines.length > 0 &&
    callLines.every((line) => frames.some((frame) => compiledPlace(frame).line === line));
  return chains.filter((chain) =>
    fits(chain, record) || !alike.some((other) => fits(chain, other))
  );
}

/** PHP's "Uncaught" text lists the chain from its root; this gives the outermost first. */
export function parseUncaught(message: string): PreviousThrow[] {
  if (!message.startsWith("Uncaught ")) return [];
  return message.slice("Uncaught ".length).split("\n\nNext ").flatMap((part) => {
    const [, className, text = "", at = ""] =
      /^([^\s:]+)(?:: (.*))? in ([^\n]+:\d+)\nStack trace:/s.exec(part) ?? [];
    return className ? [{ className, message: text, at }] : [];
  }).reverse();
}

export function describePlace({ shown, line }: Place): string {
  return `${shown}:${line}`;
}
