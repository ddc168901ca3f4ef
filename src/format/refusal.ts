import type { AccessRefusal, AskedFunction } from "../debugger/api.ts";
import { formatSource, isTelling } from "./frame.ts";
import { at, clip, firstRows } from "./text.ts";

const LINES_SHOWN = 6;
const VOTERS_SHOWN = 3;

/** Whom a framework asked before it refused access, with that callback's source. */
export function refusalRows(refusal: AccessRefusal | undefined): string[] {
  if (!refusal) return [];
  const { action, link = "", rule } = refusal;
  return [
    ...action ? [`${clip(link, 200)} ${nameOf(action)}`] : [],
    ...rule ? [`the first access_control rule that matches has the path ${clip(rule, 120)}`] : [],
    ...answerRows(refusal),
  ];
}

function nameOf({ name, place }: AskedFunction): string {
  return `${clip(name.replace(/.*\\/, ""), 100)}${place.isProject ? ` at ${at(place)}` : ""}`;
}

function answerRows(refusal: AccessRefusal): string[] {
  const { callback, others = [], subject, isForGuest, mayBeOverruled, hasNoVote } = refusal;
  if (!callback && !subject) return [];
  const refused = `${refusal.isEarlier ? "before it, " : ""}${
    subject ? `"${clip(subject, 80)}" was refused` : "refused"
  }`;
  const caveat = mayBeOverruled ? ", unless a before callback answered first" : "";
  if (hasNoVote) return [`${refused}: no voter voted on it`];
  if (!callback) return [`${refused}: no gate or policy method of that name was found${caveat}`];
  const asked = nameOf(callback);
  if (isForGuest) {
    return [`${refused}: nobody is logged in, and ${asked} takes no guest${caveat}`];
  }
  // Any of them may be the one that should have granted it, so none is quoted.
  if (others.length > 0) {
    const names = firstRows([asked, ...others.map(nameOf)], VOTERS_SHOWN, (more) => `${more} more`);
    return [`${refused} by ${names.join(", and by ")}`];
  }
  const rows = formatSource(callback.source.filter(({ text }) => isTelling(text)), undefined);
  return [
    `${refused} by ${asked}${caveat}`,
    ...firstRows(rows, LINES_SHOWN, (more) => `  (${more} more lines)`),
  ];
}
