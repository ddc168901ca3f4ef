import type { Launch } from "../api.ts";
import type { GoalOrder } from "../session/goal.ts";
import type { Trigger } from "./trigger.ts";

export const RUN: GoalOrder = { motion: "run" };

/** What a run's first session does as it begins. Each later one just runs. */
export function firstOrder({ isPassive, repeats }: Trigger, { stopOnEntry }: Launch): GoalOrder {
  if (isPassive && !repeats) return { motion: "enter", as: "started" };
  return stopOnEntry ? { motion: "enter", as: "entry" } : RUN;
}
