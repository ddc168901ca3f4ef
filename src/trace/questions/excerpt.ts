import type { Alteration, TrackAnswer } from "../answers/track.ts";
import { viewCall } from "./call-view.ts";
import type { Trace } from "../reader/trace.ts";

const LINES_BEFORE = 8;

/** Adds the lines that led to the last loss in project code, with their values. */
export async function withExcerpt(trace: Trace, answer: TrackAnswer): Promise<TrackAnswer> {
  return { ...answer, excerpt: await excerptBefore(trace, answer.losses.at(-1)) };
}

async function excerptBefore(
  trace: Trace,
  loss: Alteration | undefined,
): Promise<TrackAnswer["excerpt"]> {
  if (!loss?.place.isProject || loss.place.compiled || loss.isGuess) return undefined;
  const { path, line } = loss.place;
  const call = trace.stack(loss.call).find((frame) => trace.home(frame)?.path === path);
  if (call === undefined) return undefined;
  const view = await viewCall(trace, call);
  const end = view.lines.findIndex(({ number }) => number === line);
  const lines = view.lines.slice(Math.max(0, end - LINES_BEFORE), Math.max(0, end));
  const hasValues = lines.flatMap(({ values }) => values).some(({ values }) => values.length > 0);
  return hasValues ? { place: loss.place, lines } : undefined;
}
