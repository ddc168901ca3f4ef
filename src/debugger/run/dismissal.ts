import type { WaitOptions } from "../../deadline.ts";
import type { Session } from "../session/session.ts";
import { detach, terminate } from "../launch/interrupt.ts";
import type { News, Roster } from "../launch/run-registry.ts";

const A_MOMENT: WaitOptions = { timeoutMs: 500 };

export type Dismissal =
  | News
  | { readonly kind: "nothing" }
  /** It can only be ended at its next halt. */
  | { readonly kind: "lingering"; readonly session: Session }
  /** A request was dropped, but we have no session through which to end its script. */
  | { readonly kind: "abandoned" };

/** Lets go of the scripts or ends them, and disarms any listen. Gives the outcome if it comes in a moment. */
export async function dismiss(roster: Roster, how: "detach" | "stop"): Promise<Dismissal> {
  const main = roster.active ?? (how === "stop" ? roster.unattended.at(-1) : undefined);
  if (!main) return { kind: "nothing" };
  const isOutOfReach = main.action?.kind === "request" && main.live.length === 0;
  const sessions = await Promise.all([...new Set([main, ...roster.open])].map(async (run) => {
    run.isReported = run !== main;
    return how === "stop" ? await terminate(run) : await detach(run) ?? [];
  }));
  const news = await roster.next(main, A_MOMENT);
  const session = sessions.flat().find(({ state }) => state.kind !== "ended");
  if (session) return { kind: "lingering", session };
  if (news.kind === "outcome" || how === "detach") return news;
  // A response that is still open would never be of use.
  await main.action?.end();
  const ending = await roster.next(main, A_MOMENT);
  return isOutOfReach ? { kind: "abandoned" } : ending;
}
