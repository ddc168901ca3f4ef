import assert from "node:assert/strict";
import {
  maskSecretLiterals,
  outerKeywordAt,
  secretValuesIn,
  shapeOfSql,
} from "../../src/php/sql.ts";

function secretsOf(sql) {
  const { literals, placeholders } = secretValuesIn(sql);
  return [...literals.map(({ start, end }) => sql.slice(start, end)), ...placeholders];
}

Deno.test("a keyword in a subquery or a string is not the query's own", () => {
  const sql = "SELECT (SELECT a FROM b), 'from (' FROM c WHERE d IN (SELECT e FROM f JOIN g)";
  assert.equal(outerKeywordAt(sql, "from"), sql.indexOf("FROM c"));
  assert.equal(outerKeywordAt(sql, "join"), -1);
});

Deno.test("the runs of one query have one shape", () => {
  assert.equal(
    shapeOfSql(
      "SELECT /* why */ t1.a FROM `2b` t1\n WHERE n = 'it''s \\' 7' AND id IN (1, -2.5, 3) AND x = $1",
    ),
    "SELECT t1.a FROM `2b` t1 WHERE n = ? AND id IN (?, …) AND x = $1",
  );
});

Deno.test("a value is secret by the column that it is compared with or stored in", () => {
  const cases = {
    'select * from u where password="a" and name="b"': ['"a"'],
    'insert into u (name, password) values ("a", "b")': ['"b"'],
    'update "u" set "password" = "old", token = "excluded"."token"': [],
    "select * from u where a = ? and `u`.`password` = ? and b = ?": [1],
    "update u set user_pass = 'a''b', name = 'password', apiToken='c' where id = 1": [
      "'a''b'",
      "'c'",
    ],
    "insert into u (value, secret) values (f(?, ?), ?), ('x', 'y') on duplicate key update a = ?": [
      "'y'",
      2,
    ],
    'update u set a = $1, "password_hash" = $2::text': [1],
    "select 1 from u where token like :t or f(:password) or n = :name": [":t", ":password"],
    "select 1 from u where api_token not in (?, 'b', ?) and id in (?, ?)": ["'b'", 0, 1],
    "select 1 from u where token = sha2(?, 256) or ? = u.password or ? = name": [0, 1],
    "insert into o (option_name, option_value) values ('stripe_secret_key', 'sk')": ["'sk'"],
    "update m set meta_value = 'tk' where user = 1 and meta_key = 'api_token'": ["'tk'"],
    "update m set meta_value = 'token' where meta_key = 'token_count'": [],
    "select /* ? */ '?' from u where token = ?": [0],
    "select 1 from p where post_password = '' and meta_key = 'a' and token_id = ? and bypass = ?":
      [],
  };
  for (const [sql, secrets] of Object.entries(cases)) {
    assert.deepEqual(secretsOf(sql), secrets, sql);
  }
});

Deno.test("a secret member of serialized or JSON data is masked, and no other", () => {
  const cases = [
    String.raw`update o set v = 'a:2:{s:7:\"api_key\";s:4:\"§\";s:4:\"mode\";s:4:\"live\";}'`,
    `insert into s values ('a:1:{s:8:"password";s:4:"§";}', '{"token": "§","tokens":"3"}')`,
    String.raw`update s set v = '{\"name\":\"token\",\"clientSecret\":\"§\",\"secret\":\"\"}'`,
  ];
  for (const sql of cases) {
    const { text, secrets } = maskSecretLiterals(sql.replaceAll("§", "k/9x"), "§");
    assert.equal(text, sql);
    assert.deepEqual(new Set(secrets), new Set(["k/9x"]));
  }
});

Deno.test("a password's hash is masked where no column is named, and a price is not", () => {
  const hashes = [
    "$2y$04$akwrpcnB7Gdf1mHbHfSrGOcDzve5KSkkd7iy3zn0sGu2ZNf.F6Rse",
    "$wp$2y$10$akwrpcnB7Gdf1mHbHfSrGOcDzve5KSkkd7iy3zn0sGu2ZNf.F6Rse",
    "$argon2id$v=19$m=65536,t=4,p=1$c29tZXNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG",
    "$P$BkQ0n1Yb0cJm3vX9yq7T2eWf5hRs8u/",
  ];
  const insert = (value) => `insert into users values (7, 'ann', '${value}', '$5$ off')`;
  for (const hash of hashes) {
    const { text, secrets } = maskSecretLiterals(insert(hash), "§");
    assert.deepEqual({ text, secrets }, { text: insert("§"), secrets: [hash] });
  }
});
