import type { SilentFailure } from "../../trace/answers/story.ts";
import type { TracedPlace } from "../../trace/answers/calls.ts";
import type { OriginStep, TrackAnswer } from "../../trace/answers/track.ts";
import { showArguments } from "./parts.ts";

/** More grave failures than this are the application's habit, and no news. */
const FEW = 2;

/** The failures that may bear on a tracked text: those given it, those in a file on its way, and a few grave ones. */
export function failuresNear(
  failures: readonly SilentFailure[],
  track: TrackAnswer,
): SilentFailure[] {
  const withEarlier = (step: OriginStep): OriginStep[] => [step, ...step.from.flatMap(withEarlier)];
  const { origins, changes, losses, exits, last } = track;
  const way: TracedPlace[] = [
    ...origins.flatMap(withEarlier),
    ...changes,
    ...losses,
    ...exits.map(({ call }) => call),
    ...last ? [last.kind === "write" ? last.write : last.call] : [],
  ];
  const files = new Set(way.map(({ place, lead }) => (lead ?? place).path));
  const isFew = failures.filter(({ isGrave }) => isGrave).length <= FEW;
  return failures.filter(({ call, isGrave }) =>
    files.has(call.place.path) || isGrave && isFew ||
    showArguments(call.args, Infinity).includes(track.text)
  );
}
