import type { CallSite } from "../trace/profile.ts";
import type { PathMap } from "../project/paths.ts";

const MAX_NAME = 90;

export function count(amount: number, noun?: string): string {
  const digits = amount.toLocaleString("en-US");
  return noun === undefined ? digits : `${digits} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Keeps the end, where names and paths differ. */
function clipStart(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(1 - length).toWellFormed()}`;
}

export function clipEnd(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

export function showFile(file: string, paths: PathMap): string {
  return clipStart(paths.show(file), 160);
}

export function showSite({ file, line }: CallSite, paths: PathMap): string {
  return `${showFile(file, paths)}:${line}`;
}

/** A function's name, with host paths in those of closures, anonymous classes and includes. */
export function showName(name: string, paths: PathMap): string {
  const [, construct, included] = /^((?:include|require)(?:_once)?)::(.+)$/.exec(name) ?? [];
  if (included) return `${construct} ${clipStart(paths.show(included), MAX_NAME)}`;
  const [, kind, file, line, rest] = /\{([\w-]+):(.+):(\d+)-\d+\}(.*)$/.exec(name) ?? [];
  if (!file) return clipStart(name, MAX_NAME);
  return `{${kind} ${clipStart(paths.show(file), MAX_NAME)}:${line}}${clipEnd(rest ?? "", 40)}`;
}

/** What a line takes of a budget. Bytes, since that is what the limit of a result counts. */
export function sizeOf(line: string): number {
  return new TextEncoder().encode(line).length + 1;
}

/** The first lines that fit. */
export function fitting(lines: readonly string[], budget: number): string[] {
  let left = budget;
  const tooMany = lines.findIndex((line) => (left -= sizeOf(line)) < 0);
  return lines.slice(0, tooMany < 0 ? lines.length : tooMany);
}
