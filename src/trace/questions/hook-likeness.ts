import { distance } from "fastest-levenshtein";

const LEAST_WORDS = 3;
/** Two shorter words that differ in one letter are most often both meant. */
const LEAST_LETTERS = 5;

export type HookLikeness =
  /** The same words with other punctuation, or as an event's class. */
  | "respelling"
  /** One letter or a class's namespace differs. */
  | "slip"
  /** One inner word differs, as in `shop_credit_issued` and `shop_voucher_issued`. */
  | "sibling"
  /** The last word differs, as in `credit.issued` and `credit.created`. */
  | "family";

export function likenessOfHooks(fired: string, added: string): HookLikeness | undefined {
  if (fired === added) return undefined;
  const classes = [fired, added].filter((name) => name.includes("\\")).length;
  const [a = [], b = []] = [fired, added].map((name) =>
    name.replace(/^.*\\(\w+?)(Event)?$/, "$1").replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase()
      .split(/[^a-z\d]+/)
  );
  if (a.join("") === b.join("")) return classes === 2 ? "slip" : "respelling";
  if (classes > 0) return undefined;
  const [at, more] = a.flatMap((word, index) => word === b[index] ? [] : index);
  if (a.length !== b.length || at === undefined || more !== undefined) return undefined;
  const [own = "", other = ""] = [a[at], b[at]];
  // A number in a name is an id or a version.
  if (/\d/.test(own + other)) return undefined;
  if (own.length >= LEAST_LETTERS && distance(own, other) === 1) return "slip";
  if (a.length < LEAST_WORDS || at === 0) return undefined;
  return at < a.length - 1 ? "sibling" : "family";
}
