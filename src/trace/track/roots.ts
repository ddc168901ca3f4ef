import { toBytes } from "../../bytes.ts";
import { isCompound } from "../../php/value.ts";
import { describeWrite } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";
import { channelRead, readsOutputBuffer } from "./crossings.ts";
import { type HeldRow, holdingIn, type Lead, leadAt } from "./leads.ts";
import { codeAt } from "./literals.ts";
import { isNearProject } from "./nearest.ts";
import type { Needle } from "./needle.ts";

const MAX_ROOTS = 3;

function isSmallNumber({ isDistinctive, text }: Needle): boolean {
  return !isDistinctive && /^[-\d.]+$/.test(text);
}

function standsAlone(trace: Trace, needle: Needle, row: HeldRow): boolean {
  return isNearProject(trace, row) && holdingIn(trace, needle, row)?.keys.length === 0;
}

/** A small number stands by chance in any settings or record, so the rows that have it alone count. */
export function withoutChanceHolders(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): readonly HeldRow[] {
  const alone = isSmallNumber(needle) ? rows.filter((row) => standsAlone(trace, needle, row)) : [];
  return alone.length > 0 ? alone : rows;
}

/** The first row, and the later ones at which the text was read or computed anew. */
export function rootsOf(trace: Trace, needle: Needle, rows: readonly HeldRow[]): Lead[] {
  const own = rows.filter((row) => isNearProject(trace, row));
  // A short text is all over vendor code by chance.
  const isCommon = !needle.isDistinctive && own.length > 0;
  const candidates = isCommon ? withoutChanceHolders(trace, needle, own) : rows;
  const [first] = candidates;
  const isGuess = first && isSmallNumber(needle) && !standsAlone(trace, needle, first);
  const roots = new Map<string, Lead>();
  for (const row of candidates) {
    const callee = trace.callee(row.call);
    const isMade = row.kind === "result" && callee.kind === "builtin" &&
      (channelRead(callee) ||
        trace.isFromProject(row.call) && !readsOutputBuffer(callee) &&
          !/^(get_defined_vars|func_get_args?|compact)$/.test(callee.name) &&
          !trace.arguments(row.call).some((value) =>
            needle.find(value) || isCompound(value) || isCutValue(value)
          ));
    const isLiteral = row.kind === "assignment" && trace.isProject(row.call) &&
      needle.isDistinctive &&
      needle.isIn(
        toBytes(
          codeAt(trace, describeWrite(trace, trace.assignment(row.offset, row.call)).place).replace(
            /\$\w+|->\w+/g,
            "",
          ),
        ),
      );
    if (row !== first && !isMade && !isLiteral) continue;
    const path = [...trace.stack(row.call)].filter((call) => trace.isFromProject(call)).slice(0, 3);
    const identity = channelRead(callee) ?? path.map((call) => trace.line(call)).join();
    const key = holdingIn(trace, needle, row)?.keys.at(-1);
    if (!roots.has(identity)) {
      roots.set(identity, leadAt(trace, row, { needle, key, isGuess, isFirst: row === rows[0] }));
    }
    if (roots.size === MAX_ROOTS) break;
  }
  return [...roots.values()];
}
