const LITERAL = /'(?:[^'\\]|\\.|'')*(?:'|$)|(?<![\w$.`"])-?\d+(?:\.\d+)?\b/gs;
const COMMENT = /\/\*.*?\*\//gs;
const LIST = /\?(?:\s*,\s*\?)+/g;
const TOKEN =
  /'(?:[^'\\]|\\.|'')*(?:'|$)|"[^"]*"|`[^`]*`|--[^\n]*|\/\*.*?\*\/|::|[:$]?\w+|[<>!]?=|<>|\S/gs;
const NUMBERED_COLUMNS = /\b(\w+)\.\w+ AS \w+_\d+(?:, \1\.\w+ AS \w+_\d+){2,}\b/g;
const VALUE = /^([?']|[:$]\w)/;
const COMPARISON = /^([<>!]?=|<>|like)$/i;
const SECRET_WORD =
  "pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|access|activation|private|secret)_?key";
const MENTIONS_SECRET = new RegExp(SECRET_WORD, "i");
const SECRET_COLUMN = new RegExp(`(?:^|[\\W_])(?:${SECRET_WORD})(?:_hash)?\\W?$`, "i");
/** A member of serialized or JSON data, whose quotes SQL may have escaped. */
const MEMBER = /(\\?")([\w.-]+)\1(;s:\d+:|: ?)\1((?:(?!\1)[^"])+)(?=\1)/g;
/** What `password_hash`, `crypt`, WordPress and Drupal make of a password. */
const PASSWORD_HASH = /(?:\$wp)?\$(?:2[abxy]|argon2\w+|[PHS156])\$[\w./+$=,]{20,}/g;

/** SQL on one line, with `?` for each literal, so that the runs of one query read alike. */
export function shapeOfSql(sql: string): string {
  return sql.replace(LITERAL, "?").replace(COMMENT, "").replace(LIST, "?, …").replace(/\s+/g, " ")
    .trim();
}

/** An ORM numbers every column, as in `t0.id AS id_1, t0.name AS name_2`. That reads `t0.{id, name}`. */
export function withoutNumberedAliases(sql: string): string {
  return sql.replace(NUMBERED_COLUMNS, (list: string, table: string) => {
    const columns = list.split(", ").map((column) => column.slice(table.length + 1).split(" ")[0]);
    return `${table}.{${columns.join(", ")}}`;
  });
}

/** Without its comments. */
export function tokensOfSql(sql: string): string[] {
  return sql.match(TOKEN)?.filter((token) => !/^(--|\/\*)/.test(token)) ?? [];
}

/** Where a keyword first stands outside all brackets, and so not in a subquery. Otherwise -1. */
export function outerKeywordAt(sql: string, keyword: string): number {
  let depth = 0;
  for (const { 0: token, index } of sql.matchAll(TOKEN)) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (depth === 0 && token.toLowerCase() === keyword) return index;
  }
  return -1;
}

/** With each bound value in its placeholder's place. A named one is given as `:name = literal`. */
export function tokensWithValues(sql: string, values: readonly string[]): string[] {
  let position = 0;
  return tokensOfSql(sql).map((token) => {
    if (token === "?") return values[position++] ?? token;
    return values.find((value) => value.startsWith(`${token} = `))?.slice(`${token} = `.length) ??
      token;
  });
}

export interface SecretValues {
  /** Where the string literals lie, quotes included. */
  readonly literals: { readonly start: number; readonly end: number }[];
  /** Placeholders by their position from 0, or as `:name`. */
  readonly placeholders: Set<number | string>;
}

export function mentionsSecret(sql: string): boolean {
  return MENTIONS_SECRET.test(sql) || sql.search(PASSWORD_HASH) >= 0;
}

/** The statement with `mask` for each secret literal, what those held, and its secret placeholders. */
export function maskSecretLiterals(
  sql: string,
  mask: string,
): { text: string; secrets: string[]; placeholders: SecretValues["placeholders"] } {
  const { literals, placeholders } = secretValuesIn(sql);
  const text = literals.reduceRight(
    (masked, { start, end }) => `${masked.slice(0, start)}'${mask}'${masked.slice(end)}`,
    sql,
  );
  const secrets = literals.map(({ start, end }) => sql.slice(start + 1, end - 1));
  const inner = maskSecretMembers(text, mask);
  return { text: inner.text, secrets: [...secrets, ...inner.secrets], placeholders };
}

/**
 * A column may hold a whole array of settings, with an `api_key` among them. A password's hash is
 * known by its form, since an INSERT need not name its columns.
 */
export function maskSecretMembers(data: string, mask: string): { text: string; secrets: string[] } {
  const secrets: string[] = [];
  if (!mentionsSecret(data)) return { text: data, secrets };
  const text = data.replace(
    MEMBER,
    (member: string, _quote, name: string, _link, value: string) => {
      if (!isSecretColumn(name) || value === mask) return member;
      secrets.push(value);
      return member.slice(0, -value.length) + mask;
    },
  ).replace(PASSWORD_HASH, (hash) => {
    secrets.push(hash);
    return mask;
  });
  return { text, secrets };
}

/** The values that a statement stores in, or compares with, a column such as `password`. */
export function secretValuesIn(sql: string): SecretValues {
  const found: SecretValues = { literals: [], placeholders: new Set() };
  if (!mentionsSecret(sql)) return found;
  const matches = [...sql.matchAll(TOKEN)].filter(([text]) => !/^(--|\/\*)/.test(text));
  const tokens = matches.map(([text]) => text);
  const inserted = insertedColumns(tokens);
  const columnAt = (index: number): string => inserted.get(index) ?? comparedColumn(tokens, index);
  // A table of settings names the secret in one column, and holds it in another.
  const isSecretSetting = tokens.some((token, index) =>
    /^'[\w.-]+'$/.test(token) && isSecretColumn(token) && /(name|key)\W?$/i.test(columnAt(index))
  );
  let position = 0;
  for (const [index, { 0: token, index: start }] of matches.entries()) {
    const placeholder = token === "?"
      ? position++
      : /^\$\d+$/.test(token)
      ? Number(token.slice(1)) - 1
      : undefined;
    const isQuotedText = token.startsWith('"') && tokens[index + 1] !== "." &&
      (inserted.has(index) || isComparedWithBareName(tokens, index));
    const column = VALUE.test(token) || isQuotedText ? columnAt(index) : "";
    const isSecret = !column.startsWith("'") &&
      (isSecretColumn(column) || (isSecretSetting && /value\W?$/i.test(column)));
    if (/^:\w/.test(token) && (isSecret || isSecretColumn(token))) found.placeholders.add(token);
    if (!isSecret) continue;
    if (placeholder !== undefined) found.placeholders.add(placeholder);
    if (/^['"].+/s.test(token) && !/^(''|"")$/.test(token)) {
      found.literals.push({ start, end: start + token.length });
    }
  }
  return found;
}

/** MySQL and SQLite take `"…"` for a text. A statement that means a name by it quotes the other name too. */
function isComparedWithBareName(tokens: readonly string[], index: number): boolean {
  return COMPARISON.test(tokens[index - 1] ?? "") && /^[\w`]/.test(tokens[index - 2] ?? "");
}

/** What the value at `index` is compared with, also in an `IN` list or as a function's first argument. */
function comparedColumn(tokens: readonly string[], index: number): string {
  let start = index;
  while (tokens[start - 1] === "," && VALUE.test(tokens[start - 2] ?? "")) start -= 2;
  const before = (count: number): string => tokens[start - count] ?? "";
  if (before(1) === "(" && /^in$/i.test(before(2))) return before(/^not$/i.test(before(3)) ? 4 : 3);
  if (start < index) return "";
  if (COMPARISON.test(before(1))) return before(2);
  if (before(1) === "(" && COMPARISON.test(before(3))) return before(4);
  return COMPARISON.test(tokens[index + 1] ?? "")
    ? tokens[index + (tokens[index + 3] === "." ? 4 : 2)] ?? ""
    : "";
}

function isSecretColumn(name: string): boolean {
  return SECRET_COLUMN.test(name.replace(/([a-z])([A-Z])/g, "$1_$2"));
}

/** For each token within the rows of `INSERT … (columns) VALUES (…), (…)`, its column. */
function insertedColumns(tokens: readonly string[]): Map<number, string | undefined> {
  const columnOf = new Map<number, string | undefined>();
  const values = tokens.findIndex((token, at) =>
    /^values?$/i.test(token) && tokens[at - 1] === ")"
  );
  if (!/^(insert|replace)$/i.test(tokens[0] ?? "") || values < 0) return columnOf;
  const columns = tokens.slice(tokens.indexOf("(") + 1, values - 1).filter((token) =>
    token !== ","
  );
  let [depth, column] = [0, 0];
  for (const [index, token] of tokens.entries().drop(values + 1)) {
    if (token === "(") column = depth++ === 0 ? 0 : column;
    else if (token === ")") depth--;
    else if (token === ",") column += Number(depth === 1);
    else if (depth === 0) break;
    else columnOf.set(index, columns[column]);
  }
  return columnOf;
}
