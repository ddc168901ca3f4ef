import { has, lacks } from "../support/client.ts";
import { runSource, scenarios } from "../support/stack.ts";

// An application without a framework has its helpers, its templates and its old code among its own files.
const scenario = scenarios({}, ["local"]);

scenario("a failed query is followed through the project's helpers", async (s) => {
  await s.write({
    "db.php": `<?php
function fetch($sql) {
    try { return (new PDO('sqlite::memory:'))->query($sql); } catch (PDOException $error) {}
}`,
    "cache.php": "<?php\nfunction count_rows($sql) { return fetch($sql); }",
  });
  const source =
    "<?php\nrequire 'db.php';\nrequire 'cache.php';\ncount_rows('SELECT 1 FROM site');";
  has(await runSource(s, source), "FROM site ← db.php:3 ← cache.php:2 ← a.php:4");
});

scenario("a file that is only opened for appending has not changed", async (s) => {
  await s.write({ "app.log": "x" });
  const text = await runSource(s, "<?php fclose(fopen('app.log', 'a'));");
  has(text, "1 file opened for writing");
  lacks(text, "changed");
});

scenario("deprecations that an earlier run had are only counted", async (s) => {
  const deprecated = (name) => `trigger_error('${name} is old', E_USER_DEPRECATED);`;
  const source = (...names) => `<?php\n${names.map(deprecated).join("\n")}\necho $missing;`;
  has(await runSource(s, source("a", "b", "c")), "a is old", "c is old");
  const again = await runSource(s, source("a", "b", "c", "d"));
  has(again, "d is old", "Undefined variable", "(3 deprecations, as in an earlier run");
  lacks(again, "PHP Deprecated: a is old");
  has(await runSource(s, source("a", "b")), "PHP Deprecated: a is old");
});

scenario("a breakpoint in a Smarty template says why it cannot be hit", async (s) => {
  await s.write({ "list.tpl": "<p>\n{$name}\n</p>" });
  const source = "<?php echo file_get_contents('list.tpl');";
  const text = await runSource(s, source, { breakpoints: ["list.tpl:2"] });
  has(text, "only Blade's and Twig's lines can be used");
});

scenario("a reference in a viewed call has no row of its own", async (s) => {
  const source =
    "<?php\nfunction f($data) {\n$id =& $data['id'];\nreturn $id;\n}\necho f(['id' => 7]);";
  await runSource(s, source, { trace: true });
  lacks(await s.call("trace", { call: 2 }), "⇒ $id =&");
});

const DATABASE = `<?php
class Rows {
    function __construct(private $result) {}
    function next() { return $this->result->fetchArray(SQLITE3_ASSOC); }
}
function query($sql) {
    static $db;
    $db ??= new SQLite3(':memory:');
    return new Rows($db->query($sql));
}`;

scenario("the project's own query helper gives way to its callers", async (s) => {
  await s.write({ "db.php": DATABASE });
  const queries = ["1 AS a", "1 AS b", "1 AS c", "1 AS d"].map((part) =>
    `query('SELECT ${part}');`
  );
  await runSource(s, `<?php\nrequire 'db.php';\n${queries.join("\n")}`);
  const sql = await s.call("output", { stream: "sql" });
  has(sql, /AS a .*← a.php:3$/m, /AS d .*← a.php:6$/m);
  lacks(sql, "db.php");
});

scenario("a row is not given to a later query that ended or has other columns", async (s) => {
  await s.write({ "db.php": DATABASE });
  const source = `<?php
require 'db.php';
$items = query("SELECT 'Walnut ' || 'desk' AS name");
$drained = query("SELECT 'Oak' AS name");
while ($drained->next());
query('SELECT 7 AS total')->next();
echo $items->next()['name'];`;
  const answer = await runSource(s, source, { track: "Walnut desk" });
  has(answer, "read from the database: probably SELECT 'Walnut '");
});

scenario("failures of one line with other arguments are not multiplied", async (s) => {
  const source = "<?php\nforeach (['a.ini', 'b.ini'] as $name) $file = @fopen($name, 'r');";
  const story = await runSource(s, source, { trace: true });
  has(story, 'fopen("a.ini", "r") = false, then 1 more with other arguments');
});

scenario("a call whose result nobody takes is seen to have thrown", async (s) => {
  const source = `<?php
function demand($name) { if (!$name) throw new LengthException('empty'); }
function check($name) {
    demand($name);
    demand(trim($name));
}
function guarded($name) { try { demand($name); } catch (Exception $error) {} }
guarded('');
try { check(''); } catch (Exception $error) {}`;
  const story = await runSource(s, source, { trace: true });
  has(story, "(×2, not all alike)", 'check("") threw', /guarded\(""\) {2}/);
  lacks(story, /^5 +demand(?!.*not run$)/m);
});

scenario("an alert that its page hides is no message", async (s) => {
  await s.write({
    "login.php": `<!doctype html><title>Login</title>
<div class="hide"><div role="alert">HTTPS mismatch</div></div>
<div role="alert">Cannot log in</div><p><?= str_repeat('Welcome. ', 300) ?></p>`,
  });
  const page = await s.call("request", { url: s.url("login.php") });
  has(page, "message: Cannot log in");
  lacks(page, "mismatch");
});

scenario("a rollback is listed only where it undid a listed write", async (s) => {
  const source = (...statements) =>
    `<?php $db = new PDO('sqlite::memory:'); $db->exec('CREATE TABLE t (a)');
${statements.map((sql) => `$db->exec('${sql}');`).join("\n")}`;
  const insert = ["BEGIN", "INSERT INTO t VALUES (1)"];
  has(await runSource(s, source(...insert, "COMMIT", "BEGIN", "ROLLBACK")), /^sent: INSERT t$/m);
  has(await runSource(s, source(...insert, "ROLLBACK")), "sent: INSERT t, ROLLBACK");
  has(
    await runSource(s, source(...insert, "ROLLBACK", ...insert, "COMMIT")),
    /^sent: INSERT t, ROLLBACK, INSERT t$/m,
  );
  has(
    await runSource(
      s,
      source(...insert, "SAVEPOINT a", "DELETE FROM t", "ROLLBACK TO a", "COMMIT"),
    ),
    /^sent: INSERT t, DELETE t, ROLLBACK to a savepoint$/m,
  );
});
