import { Buffer } from "node:buffer";
import { at } from "./text.ts";
import type { CallSite } from "../trace/profile.ts";

const MAX_PATH = 160;

/** One kind's rows, and whether a filter could bring more. */
export interface ProfileRows {
  readonly rows: readonly string[];
  readonly isCut: boolean;
}

/** Keeps the end, where names and paths differ. */
export function clipStart(text: string, length = MAX_PATH): string {
  return text.length <= length ? text : `…${text.slice(1 - length).toWellFormed()}`;
}

export function showSite({ file, line }: CallSite): string {
  return at({ shown: clipStart(file), line });
}

/** The first rows that fit a budget of bytes. */
export function fitting(rows: readonly string[], budget: number): string[] {
  let left = budget;
  const tooMany = rows.findIndex((row) => (left -= Buffer.byteLength(row) + 1) < 0);
  return rows.slice(0, tooMany < 0 ? rows.length : tooMany);
}
