import { isSecretName } from "./secret-names.ts";
import { randomStretchesOf, secretsInUrl } from "./secret-spellings.ts";

/** A password with a bare `#` or `/` makes a URL invalid, and people write them so all the same. */
const PASSWORD_IN_BROKEN_URL = /^[\w+.-]+:\/\/[^\s/:@]*:(.+)@[^\s@]+$/;
/** As in `host=db;password=x`, or with spaces as PostgreSQL has it. */
const CONNECTION_PART = /(?:^|[;: ])(\w+)=(?:'([^']*)'|([^; ]+))/g;

/** The secrets in the value of an environment variable or a `.env` entry. */
export function secretsInSetting(name: string, value: string): string[] {
  return [
    ...URL.canParse(value)
      ? secretsInUrl(value)
      : PASSWORD_IN_BROKEN_URL.exec(value)?.slice(1) ?? [],
    ...secretsInWebhook(name, value),
    ...[...value.matchAll(CONNECTION_PART)].flatMap(([, key = "", quoted, bare = ""]) =>
      isSecretName(key) || /^pwd$/i.test(key) ? quoted ?? bare : []
    ),
    ...isSecretName(name) && !value.includes("://") ? withParts(value) : [],
  ];
}

/** Whoever knows a webhook's URL may post to it, so the random parts of its path are its password. */
function secretsInWebhook(name: string, value: string): string[] {
  const path = /webhook/i.test(name) ? URL.parse(value)?.pathname ?? "" : "";
  return path.split("/").flatMap(randomStretchesOf);
}

/** An application splits a list of keys, and decodes JSON. Laravel passes on what follows `base64:`. */
function withParts(value: string): string[] {
  const isJson = /^[[{]/.test(value);
  const parts = isJson
    ? value.split('"').filter((part) => randomStretchesOf(part).length > 0)
    : value.split(",");
  return [...new Set([value, ...parts])].map((part) => part.trim().replace(/^base64:/, ""));
}
