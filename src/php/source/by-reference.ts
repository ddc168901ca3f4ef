/** The built-ins that change a variable, which no assignment in a trace shows. */

import { type Expression, rootVariable } from "./expressions.ts";

/** An output is only written. A rule without a position is for all arguments. */
const BY_REFERENCE: readonly { names: RegExp; position?: number; isOutput?: boolean }[] = [
  { names: /^([ak]?r?sort|u[ak]?sort|nat(case)?sort|shuffle|settype)$/, position: 0 },
  { names: /^array_(shift|unshift|pop|push|splice|walk|walk_recursive)$/, position: 0 },
  { names: /^array_multisort$/ },
  { names: /^exec$/, position: 1 },
  {
    names: /^(system|passthru|getimagesize|curl_multi_exec|openssl_sign)$/,
    position: 1,
    isOutput: true,
  },
  { names: /^(exec|similar_text|sscanf|fscanf|fsockopen)$/, position: 2, isOutput: true },
  { names: /^(str_i?replace|sscanf|fscanf|fsockopen)$/, position: 3, isOutput: true },
  { names: /^(preg_replace(_callback)?|sscanf|fscanf)$/, position: 4, isOutput: true },
  { names: /^(parse_str|->bindcolumn)$/, position: 1, isOutput: true },
  { names: /^preg_match(_all)?$/, position: 2, isOutput: true },
  { names: /^(->|mysqli_stmt_)bind_result$/, isOutput: true },
];
const REPLACES_SESSION = /^session_(unset|reset|decode)$/;

export function variablesAlteredBy(expression: Expression): string[] {
  if (expression.kind === "call" && REPLACES_SESSION.test(expression.name)) return ["$_SESSION"];
  return alteredArguments(expression).flatMap((argument) => rootVariable(argument) ?? []);
}

export function alteredArguments(expression: Expression): readonly Expression[] {
  return passedByReference(expression, false);
}

/** The arguments whose earlier values a call does not read. */
export function outputArguments(expression: Expression): readonly Expression[] {
  return passedByReference(expression, true);
}

function passedByReference(call: Expression, onlyOutputs: boolean): readonly Expression[] {
  if (call.kind !== "call") return [];
  const name = call.receiver ? `->${call.name}` : call.name;
  return BY_REFERENCE.filter(({ names, isOutput }) =>
    names.test(name) && (isOutput || !onlyOutputs)
  )
    .flatMap(({ position }) =>
      position === undefined ? call.args : call.args.slice(position, position + 1)
    );
}
