import { distance } from "fastest-levenshtein";

/** The name differs from the key by a slip, by its style, or by one word. */
export function isSimilar(key: string, name: string): boolean {
  const [a = "", b = ""] = [key, name].map((each) =>
    each.replace(/([a-z])([A-Z])/g, "$1_$2").replaceAll("-", "_").toLowerCase()
  ).sort((x, y) => x.length - y.length);
  const hasOneMoreWord = a.length >= 4 && (b.startsWith(`${a}_`) || b.endsWith(`_${a}`)) &&
    b.split("_").length === a.split("_").length + 1;
  return a === b || hasOneMoreWord || a.length >= 4 && distance(a, b) <= (a.length < 8 ? 1 : 2);
}
