const LITERAL = /'(?:[^'\\]|\\.|'')*(?:'|$)|(?<![\w$.`"])-?\d+(?:\.\d+)?\b/gs;
const LIST = /\?(?:\s*,\s*\?)+/g;

/** SQL on one line, with `?` for each literal, so that the runs of one query read alike. */
export function shapeOfSql(sql: string): string {
  return sql.replace(LITERAL, "?").replace(LIST, "?, …").replace(/\s+/g, " ").trim();
}
