import { MASK } from "../../../host/masks.ts";
import { isSecretName } from "../../../host/secret-names.ts";

const USER_INFO = /(:\/\/[^\s/:@]*:)[^\s/]+@/g;
const NAME = /(?<![\w.-])([\w.-]+)\s?=\s?/g;
const VALUE = /^('(?:\\.|[^'\\])*'|"[^"]*"|[^\s&;'"]+)/;
const BEARER = /(\bAuthorization: \w+ )[^\s'"]+/gi;

/** Masks what a URL, a connection string or a command line itself marks as a credential. */
export function withoutCredentials(given: string): string {
  let text = given.replace(USER_INFO, `$1${MASK}@`).replace(BEARER, `$1${MASK}`);
  for (const { 0: start, 1: name = "", index } of [...text.matchAll(NAME)].reverse()) {
    if (!isSecretName(name) && !/(^pwd|sig(nature)?)$/i.test(name)) continue;
    const end = index + start.length;
    text = text.slice(0, end) + text.slice(end).replace(VALUE, MASK);
  }
  return text;
}
