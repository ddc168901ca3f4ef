import { parseEnv } from "node:util";
import { type Bytes, toText } from "../../bytes.ts";
import type { AppSecrets, EnvironmentEntry } from "../../host/app-secrets.ts";
import { isSecretName } from "../../host/secret-names.ts";
import { MASK } from "../../host/masks.ts";
import { ENVIRONMENT } from "../../php/facts.ts";
import { sensitiveParameters } from "../../php/source/sensitive-parameters.ts";
import type { SourceText } from "../../php/source/source-text.ts";
import { entriesIn, type Entry, textOf, type Value } from "../../php/value.ts";
import { pathFromUri } from "../../project/paths.ts";
import type { SessionContext } from "./context.ts";

const SECRET_MESSAGE = "xdbg-secret ";

interface EnvironmentFacts {
  readonly variables: readonly (readonly [Bytes, Bytes])[];
  readonly files: readonly Bytes[];
}

/** Asks PHP itself, since an image's `.env` and a container's environment are not on the host. */
export async function learnEnvironment({ engine, secrets }: SessionContext): Promise<void> {
  const script = pathFromUri(engine.info.fileUri);
  const facts = await engine.call<EnvironmentFacts>(ENVIRONMENT.call("read", script));
  if (!facts) return;
  const inFiles = facts.files.flatMap((file) => entriesOfEnv(toText(file)));
  const settings = [
    ...facts.variables.map(([name, value]): EnvironmentEntry => [toText(name), toText(value)]),
    ...inFiles,
  ];
  const byName = new Map(settings);
  const expanded = inFiles.map(([name, value]): EnvironmentEntry => [
    name,
    value.replace(/\$\{(\w+)\}/g, (reference, other) => byName.get(other) ?? reference),
  ]);
  secrets.learnSettings([...settings, ...expanded], script);
}

/** Node's parser knows no escapes, and PHP's loaders do. A secret is masked as either reads it. */
function entriesOfEnv(text: string): EnvironmentEntry[] {
  const quote = "\uE000";
  const unescaped = Object.entries(parseEnv(text.replaceAll('\\"', quote))).map((
    [name, value = ""],
  ): EnvironmentEntry => [name, value.replaceAll(quote, '"').replace(/\\([\\$])/g, "$1")]);
  const plain = Object.entries(parseEnv(text));
  return [...plain.map(([name, value = ""]): EnvironmentEntry => [name, value]), ...unescaped];
}

/** Takes up a secret that `snippets/sensitive.php` has sent. False for any other message. */
export function learnFromMessage(message: Bytes, secrets: AppSecrets): boolean {
  const isSecret = message.startsWith(SECRET_MESSAGE);
  if (isSecret) secrets.learn(toText(message.slice(SECRET_MESSAGE.length)));
  return isSecret;
}

/** Puts a mask in place of each `#[SensitiveParameter]` argument of the function at `line`. */
export async function withoutSensitiveArguments(
  variables: Entry[],
  { source, line }: { source: SourceText | undefined; line: number },
  secrets: AppSecrets,
): Promise<Entry[]> {
  const names = (source ? await sensitiveParameters(source) : [])
    .filter(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine)
    .map(({ name }) => name);
  if (names.length === 0) return variables;
  return variables.map(({ name, value, ...rest }): Entry => {
    // An empty or missing password is often the bug, and is no secret.
    const isEmpty = value.kind === "unset" ||
      ("size" in value ? value.size === 0 : value.text === "null");
    if (isEmpty || !names.includes(toText(name))) return { name, value, ...rest };
    learnSensitive(value, secrets);
    return { name, value: { kind: "scalar", text: MASK, sensitive: value }, ...rest };
  });
}

/** The same text is then masked in other frames too. Of credentials, the user's name is not. */
export function learnSensitive(value: Value, secrets: AppSecrets): void {
  const inner = entriesIn(value).filter(({ name }) => isSecretName(toText(name)));
  for (const each of [value, ...inner.map((entry) => entry.value)]) {
    secrets.learn(textOf(each) ?? "");
  }
}
