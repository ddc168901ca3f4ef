/** The values that a run passed as passwords and keys, which every answer must mask. */

import { sensitiveParameters } from "../../php/source/sensitive-parameters.ts";
import { textOf } from "../../php/value.ts";
import { type Callee, type SensitivePositions, takesSecretAt } from "../reader/call-index.ts";
import type { Trace } from "../reader/trace.ts";
import { isWithheld } from "../reader/values.ts";
import { definitionOf } from "./constants.ts";
import { operandsAt } from "./operands.ts";

/** The built-ins that take a secret, with its position. */
const BUILT_INS: readonly (readonly [RegExp, number])[] = [
  [/^(password_(hash|verify)|crypt|sodium_crypto_pwhash_str)$/, 0],
  [/^(hash_(pbkdf2|hkdf)|openssl_pkey_get_private|sodium_crypto_pwhash_str_verify)$/, 1],
  [/^(PDO::(__construct|connect)|mysqli(_connect|::(__construct|connect|real_connect)))$/, 2],
  [
    /^(hash_hmac(_file)?|openssl_(en|de)crypt|ldap_bind|ftp_login|sodium_crypto_secretbox(_open)?)$/,
    2,
  ],
  [/^mysqli_real_connect$/, 3],
];
const MAX_CALLS_READ = 2000;
/** How often one line is read for a withheld value, and how far up its callers. */
const MAX_TURNS = 20;
const MAX_CALLERS = 5;

async function positionsOf(trace: Trace, callee: Callee): Promise<SensitivePositions[]> {
  if (callee.kind === "builtin") {
    return BUILT_INS.flatMap(([names, position]) =>
      names.test(callee.name) ? { first: position, last: position } : []
    );
  }
  const { file, line = 0, endLine = 0 } = callee.definition ?? {};
  const source = callee.kind === "function" && file ? trace.source(file) : undefined;
  const parameters = source ? await sensitiveParameters(source) : [];
  return parameters.filter(({ owner, firstLine, lastLine }) =>
    (owner.toLowerCase() || "{closure}") === callee.shortName && firstLine <= endLine &&
    line <= lastLine
  ).map(({ position, isVariadic }) => ({
    first: position,
    last: isVariadic ? Infinity : position,
  }));
}

/**
 * Marks the callees that take a secret, and gives the values. Deeper vendor code is not read: it
 * hands a password on to one of the built-ins in the end.
 */
export async function markSensitive(trace: Trace): Promise<string[]> {
  const near = new Set(
    trace.callees.filter((callee) => callee.kind === "builtin" || trace.isProjectCallee(callee)),
  );
  for (let call = 1; call <= trace.count; call++) {
    if (trace.isFromProject(call)) near.add(trace.callee(call));
  }
  for (const callee of near) {
    await trace.giveWay();
    callee.sensitivePositions = await positionsOf(trace, callee);
  }
  const calls = trace.callsOf(({ sensitivePositions }) => Boolean(sensitivePositions?.length));
  const values = new Set<string | undefined>();
  const sitesRead = new Map<string, number>();
  for (const call of calls.take(MAX_CALLS_READ)) {
    const site = `${trace.callee(call).name} ${trace.line(call)}`;
    const count = (sitesRead.get(site) ?? 0) + 1;
    sitesRead.set(site, count);
    for (const position of trace.tracedArguments(call).keys()) {
      if (!takesSecretAt(trace.callee(call), position)) continue;
      values.add(await valuePassed(trace, call, position, count > MAX_TURNS ? 0 : MAX_CALLERS));
    }
  }
  return [...values].flatMap((value) => value || []);
}

/** Xdebug may withhold a marked argument, but not the caller's variable that it came from. */
async function valuePassed(
  trace: Trace,
  call: number,
  position: number,
  callers: number,
): Promise<string | undefined> {
  const passed = trace.argument(call, position);
  if (!isWithheld(passed)) return textOf(passed);
  const operands = callers > 0 ? await operandsAt(trace, call) : undefined;
  const argument = operands?.expressionOf(call)?.args[position];
  if (!operands || !argument) return undefined;
  if (argument.kind === "constant") return textOf(definitionOf(trace, argument.name)?.value);
  const value = operands.valueOf(argument)?.value;
  return isWithheld(value)
    ? await valuePassed(
      trace,
      trace.parent(call),
      operands.parameterPosition(argument.code),
      callers - 1,
    )
    : textOf(value);
}
