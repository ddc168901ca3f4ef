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
