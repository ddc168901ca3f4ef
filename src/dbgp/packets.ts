import { type Bytes, toText } from "../bytes.ts";
import type { Thrown } from "../php/thrown.ts";
import type { Value } from "../php/value.ts";
import { entriesOf } from "./value.ts";
import { childNamed, childrenNamed, contentOf, type Element } from "./xml.ts";

export interface EngineInfo {
  readonly fileUri: string;
  readonly pid: number;
  readonly xdebugVersion: string;
  readonly phpVersion: string;
  /** The process's `DBGP_COOKIE`. */
  readonly cookie: string | undefined;
  readonly controlSocket: string | undefined;
}

export interface EnginePlace {
  readonly uri: string;
  readonly line: number;
}

export interface EngineFrame extends EnginePlace {
  readonly name: string;
}

/** Where and why the engine stopped running the script. */
export interface EngineBreak extends EnginePlace {
  readonly thrown: Thrown | undefined;
  readonly returned: Value | undefined;
  /** From Xdebug 3.1. */
  readonly breakpointId: string | undefined;
}

export type EngineNotice =
  | { readonly kind: "resolved"; readonly breakpointId: string; readonly place: EnginePlace }
  /** A string that was given to `xdebug_notify`. */
  | { readonly kind: "message"; readonly bytes: Bytes }
  | { readonly kind: "error"; readonly thrown: Thrown; readonly place: EnginePlace };

export function infoOf(init: Element): EngineInfo {
  const { attributes } = init;
  return {
    fileUri: toText(attributes.fileuri ?? ""),
    pid: Number(attributes.appid),
    xdebugVersion: childNamed(init, "engine")?.attributes.version ?? "",
    phpVersion: attributes["xdebug:language_version"] ?? "",
    cookie: attributes.session ?? undefined,
    controlSocket: attributes["xdebug:ctrl_socket"] ?? undefined,
  };
}

function placeOf(element: Element | undefined): EnginePlace {
  const { filename, lineno } = element?.attributes ?? {};
  return { uri: toText(filename ?? ""), line: Number(lineno) || 0 };
}

function thrownOf(message: Element, className: string): Thrown {
  return { className: toText(className), message: toText(contentOf(message)) };
}

export function breakOf(reply: Element): EngineBreak {
  const message = childNamed(reply, "xdebug:message");
  const exception = message?.attributes.exception;
  const returned = childNamed(reply, "xdebug:return_value");
  return {
    ...placeOf(message),
    thrown: message && exception ? thrownOf(message, exception) : undefined,
    returned: returned && entriesOf(returned)[0]?.value,
    breakpointId: childNamed(reply, "breakpoint")?.attributes.id ?? undefined,
  };
}

/** PHP is in a built-in that no PHP code has called, such as a shutdown function. */
export function isOutsideCode({ uri, line, thrown }: EngineBreak): boolean {
  return line === 0 && uri.endsWith("Unknown") && !thrown;
}

export function framesOf(reply: Element): EngineFrame[] {
  return childrenNamed(reply, "stack").map((frame) => ({
    ...placeOf(frame),
    name: toText(frame.attributes.where ?? ""),
  }));
}

export function hitCountsOf(reply: Element): Map<string, number> {
  return new Map(
    childrenNamed(reply, "breakpoint").map((
      { attributes },
    ) => [attributes.id ?? "", Number(attributes.hit_count) || 0]),
  );
}

export function noticeOf(notify: Element): EngineNotice | undefined {
  if (notify.attributes.name === "user") {
    const value = entriesOf(notify)[0]?.value;
    return value?.kind === "string" ? { kind: "message", bytes: value.bytes } : undefined;
  }
  const breakpoint = childNamed(notify, "breakpoint");
  if (notify.attributes.name === "breakpoint_resolved" && breakpoint?.attributes.id) {
    return { kind: "resolved", breakpointId: breakpoint.attributes.id, place: placeOf(breakpoint) };
  }
  const message = childNamed(notify, "xdebug:message");
  if (notify.attributes.name !== "error" || !message) return undefined;
  const thrown = thrownOf(message, message.attributes.type ?? "Error");
  return { kind: "error", thrown, place: placeOf(message) };
}
