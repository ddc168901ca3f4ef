import type { HandledThrow, Outcome, StatusCause } from "../debugger/api.ts";
import { isSamePlace } from "../project/place.ts";
import { formatOrigin } from "./effect-rows.ts";
import { formatEmptyQuery } from "./queries.ts";
import { refusalRows } from "./refusal.ts";
import { at, clip, describeThrown, firstRows } from "./text.ts";

/** What decided the response's status, if that is no success. */
function causeOf({ result, reports: { effects, throws } }: Outcome): StatusCause | undefined {
  const last = effects.statuses.at(-1);
  const status = result?.kind === "request" ? result.head?.status : !result && last?.status;
  if (!status || status < 300) return undefined;
  // A status line that header() was given outlasts a later http_response_code().
  const cause = [last?.replaced, ...effects.statuses].findLast((each) => each?.status === status);
  const { cause: thrown, isGuess } = throws.postMortem;
  // The project's own line is certain, and so is not left out for a guess.
  const isOwn = cause && !cause.thrown && cause.origin.leads.length > 0;
  return status >= 500 && thrown && !(isGuess && isOwn) ? undefined : cause;
}

/** The end of the headline: `set at app/Login.php:19`. */
export function formatStatusOrigin(run: Outcome): string {
  const cause = causeOf(run);
  // A framework's exception handler makes the response, but the exception decided it.
  const isThrown = cause?.thrown || run.reports.throws.postMortem.cause;
  if (!cause || (isThrown && cause.origin.leads.length === 0)) return "";
  const places = new Set([...cause.alternatives?.slice(-2) ?? [], cause.origin].map(formatOrigin));
  const relocation = cause.relocatedAt
    ? `, its Location at ${formatOrigin(cause.relocatedAt)}`
    : "";
  return `${run.result ? "" : `HTTP ${cause.status} `}set at ${
    [...places].join(" or ")
  }${relocation}`;
}

/** The exception behind the status, where no post-mortem tells of it, and what ended the script. */
export function formatStatusCause(run: Outcome): string[] {
  const cause = causeOf(run);
  const { effects: { ending }, throws: { postMortem } } = run.reports;
  const rows = [
    ...redirectRows(run),
    ...replacedStatusRows(run),
    ...refusalRows(postMortem.cause?.refusal ?? cause?.refusal),
    ...cause?.thrown && !postMortem.cause ? [thrownRow(cause.thrown)] : [],
    ...cause?.emptyQuery ? [formatEmptyQuery(cause.emptyQuery)] : [],
  ];
  if (!ending || run.dismissal) return rows;
  const [lead, statusLead] = [ending.origin, cause?.origin].map((origin) =>
    origin?.leads[0] ?? origin?.place
  );
  const isThere = lead && statusLead && formatStatusOrigin(run) && isSamePlace(lead, statusLead);
  const { place, leads } = ending.origin;
  const inVendor = ending.by === "exit" && leads.length > 0 && !place.isProject;
  const where = isThere
    ? "there"
    : `at ${inVendor ? `${at(place)} ← ` : ""}${formatOrigin(ending.origin)}`;
  const condition = ending.condition ? `, under if (${clip(ending.condition, 160)})` : "";
  const who = ending.isOfChild ? "another process of the command " : "";
  return [
    ...rows,
    `${who}${ending.isGuess ? "most likely " : ""}ended by ${ending.by} ${where}${condition}`,
  ];
}

/** What decided each redirect that was followed. Nothing is said unless PHP set every one of them. */
function redirectRows({ result, reports: { effects } }: Outcome): string[] {
  const hops = result?.kind === "request" ? result.hops.slice(0, -1) : [];
  const causes = effects.statuses.filter(({ status }) => status >= 300);
  const isLastCaused = result?.kind === "request" && (result.head?.status ?? 0) >= 300;
  if (causes.length !== hops.length + Number(isLastCaused)) return [];
  const rows = hops.flatMap(({ target, status }, index) => {
    const cause = causes[index];
    if (!cause || cause.status !== status) return [];
    const { thrown, origin } = cause;
    const reason = thrown && origin.leads.length === 0
      ? `because of ${thrown.className} at ${formatOrigin(thrown.origin)}`
      : `set at ${formatOrigin(origin)}`;
    return [`${status} for ${clip(target, 100)} ${reason}`];
  });
  return firstRows([...new Set(rows)], 4, (more) => `(${more} more redirects)`);
}

/** After a redirect, one web server sends the 200, and another makes a 302 of the `Location` header. */
function replacedStatusRows({ result, reports: { effects } }: Outcome): string[] {
  const last = effects.statuses.at(-1);
  const lost = last?.replaced;
  const isSuccess = result?.kind === "request" && result.head?.status === last?.status &&
    (last?.status ?? 0) < 300;
  if (last && lost && isSuccess && lost.status >= 400 && lost.origin.leads.length > 0) {
    return [
      `status ${lost.status} was set at ${formatOrigin(lost.origin)}, and replaced at ${
        formatOrigin(last.origin)
      }`,
    ];
  }
  if (!last?.replacedRedirect) return [];
  return [
    `the script ran on after the redirect at ${formatOrigin(last.replacedRedirect)}, ` +
    `and set status 200 at ${formatOrigin(last.origin)}`,
  ];
}

function thrownRow({ origin, previous, ...thrown }: HandledThrow): string {
  const wrapped = previous ? `, which wraps ${previous.replace(/.*\\/, "")}` : "";
  return `because of ${describeThrown(thrown, 300)} at ${formatOrigin(origin)}${wrapped}`;
}
