import { withMasks } from "../../../host/masks.ts";
import { isSecretName } from "../../../host/secret-names.ts";

const VALUE = String.raw`(?<value>'(?:\\.|[^'\\])*'|"[^"]*"|[^\s&;'"]+)`;
/** Where a form has a `name`, only one that is a secret's counts. */
const FORMS = [
  String.raw`://[^\s/:@]*:(?<value>[^\s/]+)@`,
  String.raw`\b[Aa]uthorization: \w+ (?<value>[^\s'"]+)`,
  String.raw`(?<![\w.-])(?=(?<name>[\w.-]+)(?:\]|%5[Dd])?\s?=\s?${VALUE})`,
  String.raw`(?<=\s)--(?<name>[\w-]+) +(?!-)${VALUE}`,
  String.raw`['"](?![Aa]uthorization)(?<name>[\w-]+): (?<value>[^\s'"]+)['"]`,
  String.raw`\bcurl\b[^|;&]*? (?:-u|--user) *['"]?[^\s:]+:(?<value>[^\s'"]+)`,
  String.raw`\b(?:mysql|mariadb)[^|;&]*? -p${VALUE}`,
].map((form) => new RegExp(form, "gd"));

/** Masks what a URL, a connection string or a command line itself marks as a credential. */
export function withoutCredentials(text: string): string {
  const hidden = new Uint8Array(text.length);
  for (const [start, end] of rangesOfCredentials(text)) hidden.fill(1, start, end);
  return withMasks(text, hidden);
}

export function credentialsIn(text: string): string[] {
  return rangesOfCredentials(text).map((range) => text.slice(...range).replace(/^['"]|['"]$/g, ""));
}

function rangesOfCredentials(text: string): [start: number, end: number][] {
  return FORMS.flatMap((form) => [...text.matchAll(form)]).flatMap(({ groups, indices }) => {
    // In `user%5Bpassword%5D=`, the name starts within the escape of its bracket.
    const [name, range] = [groups?.name?.replace(/^5B/i, ""), indices?.groups?.value];
    const isSecret = name === undefined || isSecretName(name) || /(^pwd|sig(nature)?)$/i.test(name);
    return isSecret && range ? [range] : [];
  });
}
