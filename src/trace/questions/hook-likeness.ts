import { distance } from "fastest-levenshtein";

const LEAST_WORDS = 3;
/** Two shorter words that differ in one letter are most often both meant. */
const LEAST_LETTERS = 5;

/**
 * A slip differs in punctuation, in one letter, or in a class's namespace. A sibling differs in one
 * word before the last, as `shop_credit_issued` and `shop_voucher_issued` do.
 */
export function likenessOfHooks(fired: string, added: string): "slip" | "sibling" | undefined {
  if (fired === added) return undefined;
  if (fired.includes("\\") || added.includes("\\")) {
    const [a, b] = [fired, added].map((name) => name.replace(/.*\\/, ""));
    return a === b ? "slip" : undefined;
  }
  const [a = [], b = []] = [fired, added].map((name) =>
    name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase().split(/[^a-z\d]+/)
  );
  if (a.join("") === b.join("")) return "slip";
  const [at, more] = a.flatMap((word, index) => word === b[index] ? [] : index);
  if (a.length !== b.length || at === undefined || more !== undefined) return undefined;
  const [own = "", other = ""] = [a[at], b[at]];
  // A number in a name is an id or a version.
  if (/\d/.test(own + other)) return undefined;
  if (own.length >= LEAST_LETTERS && distance(own, other) === 1) return "slip";
  return a.length >= LEAST_WORDS && at > 0 && at < a.length - 1 ? "sibling" : undefined;
}
