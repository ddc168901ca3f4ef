import { posix } from "node:path";
import { MASK } from "../../../host/masks.ts";
import { maskSecretLiterals, maskSecretMembers } from "../../../php/sql.ts";
import type { Effect } from "../../api.ts";
import type { SessionFiles } from "../../session/session-files.ts";
import { credentialsIn, withoutCredentials } from "./credentials.ts";
import type { CallReading } from "./reader.ts";

/** SIGKILL, SIGSEGV and SIGTERM. */
const COMMON_SIGNALS = [9, 11, 15];
/** An empty or missing password is often the bug, and is no secret. */
const NO_VALUES = ["''", "NULL", "(not seen)"];

/** What an effect is, apart from where it came from and how it went. */
export type EffectSubject = Omit<Effect, "origin" | "isRoutine" | "isUnfinished">;

/** The effect that a reading describes, with the host's paths and without credentials. */
export function subjectOf(reading: CallReading, files: SessionFiles): EffectSubject | undefined {
  const { kind, text = "", method, subject, folder = "/" } = reading;
  switch (kind) {
    case undefined:
    case "response":
    case "stack":
    case "socketWrite":
      return undefined;
    case "file": {
      // What stands in brackets describes an argument that is no path.
      const shown = (path: string): string =>
        withoutCredentials(
          /:\/\/|^\(.*\)$/.test(path) ? path : files.enginePaths.show(posix.resolve(folder, path)),
        );
      return { kind, method, text: shown(text), subject: subject && shown(subject) };
    }
    case "header":
      return { kind, text: text.replace(/^(Set-Cookie:[^=]*=).*/is, "$1…") };
    case "query":
      return queryOf(reading);
    case "log":
      return { kind, text: files.showPlacesIn(text), subject: subject || undefined };
    case "misuse":
      return { kind, text: text.replace(/<\/?(code|strong|em|a)\b[^>]*>/g, "") };
    case "violation":
      // A form's path reads `children[address].children[zip].data`, and its data's `data.address.zip`.
      return {
        kind,
        text,
        subject: subject?.replace(/children\[(.*?)\]/g, "$1").replace(
          /^data(\.|$)|\.data$|^\?$/g,
          "",
        ),
      };
    default:
      return {
        kind,
        method,
        subject,
        text: withoutCredentials(text),
        secrets: credentialsIn(text),
      };
  }
}

function queryOf(reading: CallReading): EffectSubject {
  const { text: sql = "", parameters = [], parameterCount = 0, areValuesEarly } = reading;
  const { text, secrets, placeholders } = maskSecretLiterals(sql, MASK);
  const values = parameters.map(([key, literal], position) => {
    const name = typeof key === "string" ? `:${key.replace(/^:/, "")}` : undefined;
    const isSecret = placeholders.has(name ?? position) && !NO_VALUES.includes(literal);
    if (isSecret) secrets.push(literal.replace(/^'|'$/g, ""));
    const data = maskSecretMembers(literal, MASK);
    secrets.push(...data.secrets);
    return `${name ? `${name} = ` : ""}${isSecret ? MASK : data.text}`;
  });
  if (parameterCount > values.length) values.push("…");
  return { kind: "query", text, values, secrets, areValuesEarly };
}

/** Where a signal has ended a process, PHP gives the signal's number as if it were the exit code. */
export function errorOfExit(code: number): string | undefined {
  if (COMMON_SIGNALS.includes(code)) return `exit code or signal ${code}`;
  return code > 0 ? `exit code ${code}` : undefined;
}

/** PHP says "none" with an empty text, a status of 0 and a row count of -1. */
export function outcomeOf(reading: CallReading): Partial<Effect> {
  const { error, exitCode = 0, status, rows = -1, ms, method, unseen } = reading;
  return {
    error: error ? withoutCredentials(error.trim()) : errorOfExit(exitCode),
    status: status || undefined,
    rows: rows >= 0 && !error ? rows : undefined,
    ms,
    unseen,
    ...method && { method },
  };
}
