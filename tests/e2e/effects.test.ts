import assert from "node:assert/strict";
import { dirname } from "node:path";
import { has, lacks } from "../support/client.ts";
import { line, NOTES, run } from "../support/effects.ts";
import { eventually, freePort } from "../support/network.ts";
import { startPostgres } from "../support/postgres.ts";
import { createDatabase } from "../support/real-apps/mariadb.ts";
import { scenarios } from "../support/stack.ts";

let mariadb, postgres;
const mounts = [];
Deno.test.beforeAll(async () => {
  [mariadb, postgres] = await Promise.all([createDatabase(), startPostgres()]);
  for (const folder of [dirname(mariadb.env.DB_SOCKET), postgres.folder]) {
    mounts.push(`${folder}:${folder}`);
  }
});
Deno.test.afterAll(() => Promise.all([mariadb.close(), postgres.close()]));
const scenario = scenarios({ mounts, ini: "sendmail_path=/bin/false" });

const LOCAL = { only: ["local"] };

scenario(
  "PDO: a failed prepare is listed once, whatever each connection's error mode",
  async (stack) => {
    const [outcome, at] = await run(
      stack,
      "modes.php",
      `function connect($mode) { return new PDO('sqlite::memory:', null, null, [PDO::ATTR_ERRMODE => $mode]); }
$loud = connect(PDO::ERRMODE_EXCEPTION);
try { $loud->prepare('select a from t1'); } catch (PDOException $e) { echo $loud->errorCode(); } // thrown
try { $loud->query('select a from t2'); } catch (PDOException $e) {} // query
$loud->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_SILENT);
$loud->prepare('select a from t3'); // switched
$loud->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_EXCEPTION);
$quiet = connect(PDO::ERRMODE_SILENT);
$last = connect(PDO::ERRMODE_EXCEPTION);
$quiet->prepare('select a from t4'); // other
try { $last->prepare('select a from t5'); } catch (PDOException $e) {} // beside`,
    );
    has(outcome, "stdout: HY000", /^5 queries/m);
    const queries = await stack.call("output", { stream: "sql" });
    for (const [index, mark] of ["thrown", "query", "switched", "other", "beside"].entries()) {
      has(queries, new RegExp(`no such table: t${index + 1}\\b.* ← ${at(mark)}$`, "m"));
    }
  },
);

scenario("PDO: bound values, a repeat, and failures that the script swallowed", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "pdo.php",
    `$db = new PDO('sqlite::memory:');
$db->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_SILENT);
$db->exec('create table t (id int primary key, name text)');
$insert = $db->prepare('insert into t values (:id, :name)');
$insert->bindParam(':id', $id);
$insert->bindValue('name', 'é');
$id = 7;
$insert->execute(); // bound
$insert->execute(['id' => 7, 'name' => null]); // twice
for ($i = 1; $i <= 6; $i++) {
    $db->prepare('select * from t where id = ?')->execute([$i]); // loop
}
$db->prepare('select nope from t'); // silent
echo $db->errorCode(), json_last_error();
$db->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_EXCEPTION);
try {
    $db->query('select * from missing'); // caught
} catch (PDOException $e) {
}
$db->beginTransaction(); // begin`,
  );
  has(
    outcome,
    "stdout: HY0000",
    /^12 queries in [\d.]+ m?s$/m,
    line("×6 select * from t where id = ?", at("loop")),
    line("query failed: no such column: nope in select nope from t", at("silent")),
    line("query failed: no such table: missing in select * from missing", at("caught")),
    "query failed: UNIQUE constraint failed: t.id in insert into t values (:id, :name) [:id = 7, :name = NULL]",
  );
  has(
    await stack.call("output", { stream: "sql" }),
    line("insert into t values (:id, :name) [:id = 7, :name = 'é']", at("bound")),
    "(1 row, ",
    "[1] [2] [3] [4] [5] [6]",
    line("BEGIN", at("begin")),
  );
});

scenario("mysqli and SQLite3: each statement keeps its own SQL and values", async (stack) => {
  const { DB_SOCKET, DB_DATABASE } = mariadb.env;
  const [outcome, at] = await run(
    stack,
    "mysqli.php",
    `mysqli_report(MYSQLI_REPORT_OFF);
@mysqli_connect('localhost', 'shop', 'db-pass-4711', 'nowhere', 0, '${DB_SOCKET}'); // refused
$db = new mysqli('localhost', 'shop', 'db-pass-4711', '${DB_DATABASE}', 0, '${DB_SOCKET}');
mysqli_query($db, 'select 1 from dual where 0'); // empty
$db->query('select nope'); // nope
[$first, $second] = [$db->prepare('do ? + 1'), mysqli_prepare($db, 'do concat(?, ?)')];
$first->bind_param('i', $n);
mysqli_stmt_bind_param($second, 'ss', $a, $row['b']);
[$n, $a, $row['b']] = [41, 'x', 'y'];
mysqli_stmt_execute($second); // second
$first->execute(); // first
$lite = new SQLite3(':memory:');
$lite->exec('create table t (id int not null)');
[$add, $find] = [$lite->prepare('insert into t values (?)'), $lite->prepare('select :id')];
$find->bindValue(':id', 5);
$find->execute(); // find
$add->bindValue(1, null);
@$add->execute(); // null
@$lite->querySingle('selec'); // syntax`,
  );
  has(
    outcome,
    line(
      "connect to mysql:host=localhost;dbname=nowhere failed: Unknown database 'nowhere'",
      at("refused"),
    ),
    new RegExp(`query failed: Unknown column 'nope' .* in select nope${NOTES} ← ${at("nope")}`),
    line(
      "query failed: NOT NULL constraint failed: t.id in insert into t values (?) [NULL]",
      at("null"),
    ),
    line('query failed: near "selec": syntax error in selec', at("syntax")),
  );
  const all = await stack.call("output", { stream: "effects" });
  has(
    all,
    "select 1 from dual where 0 (0 rows, ",
    line("do concat(?, ?) ['x', 'y']", at("second")),
    line("do ? + 1 [41]", at("first")),
    line("select :id [:id = 5]", at("find")),
  );
  lacks(all, "db-pass");
});

const connectMysqli = () =>
  `$db = new mysqli('localhost', 'shop', 'db-pass-4711', '${mariadb.env.DB_DATABASE}', 0, '${mariadb.env.DB_SOCKET}');`;

scenario("mysqli: a multi_query fails with any of its statements", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "statements.php",
    `mysqli_report(MYSQLI_REPORT_OFF);
${connectMysqli()}
function drain($db) {
    do { $db->store_result(); } while ($db->more_results() && $db->next_result());
    echo $db->errno, ' ';
}
$db->multi_query('select 1; select nope; select 3'); // later
drain($db);
$db->multi_query('do 1; select (select 1 union select seq) from seq_1_to_3'); // rows
drain($db);
$db->multi_query('select 4; select 5');
drain($db);
$db->query('select other');
drain($db);
mysqli_report(MYSQLI_REPORT_ERROR | MYSQLI_REPORT_STRICT);
mysqli_multi_query($db, 'do 6; do thrown'); // thrown
try { mysqli_next_result($db); } catch (mysqli_sql_exception $e) {}
$db->multi_query('select 7; select unread');`,
  );
  has(
    outcome,
    "stdout: 1054 1242 0 1054",
    new RegExp(`^query failed: Unknown column 'nope' .*; select 3 ← ${at("later")}$`, "m"),
    new RegExp(`^query failed: Subquery returns .* ← ${at("rows")}$`, "m"),
    new RegExp(`^query failed: Unknown column 'thrown' .* ← ${at("thrown")}$`, "m"),
  );
  has(
    await stack.call("output", { stream: "sql" }),
    /^select 4; select 5 \([\d.]+ m?s\)/m,
    "select 7; select unread (later results not seen",
  );
});

scenario("mysqli: a write without autocommit needs its COMMIT", async (stack) => {
  const outcomeOf = (code) =>
    run(
      stack,
      "autocommit.php",
      `mysqli_report(MYSQLI_REPORT_OFF);
${connectMysqli()}
$db->query('create temporary table t (n int)');
$db->autocommit(false); // off
$db->query('insert into t values (1)');
${code}`,
    );
  for (const code of ["", "$db->commit(); $db->query('insert into t values (2)');"]) {
    const [outcome, at] = await outcomeOf(code);
    has(outcome, `no COMMIT followed: SET autocommit=0 ← ${at("off")}`);
  }
  for (
    const code of [
      "$db->commit();",
      "mysqli_autocommit($db, true); $db->commit(); $db->query('insert into t values (2)');",
      "$db->multi_query('commit; do nope'); $db->next_result();",
    ]
  ) lacks((await outcomeOf(code))[0], "no COMMIT");
  const [undone] = await outcomeOf("$db->commit(); $db->query('delete from t'); $db->rollback();");
  has(undone, "a ROLLBACK undid DELETE t ←");
});

scenario("pgsql: queries, parameters and errors, without the password", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "pg.php",
    `$db = pg_connect("host=${postgres.folder} user=shop password='pg pass' dbname=postgres"); // connect
pg_query_params($db, 'select $1::int', [3]); // params
pg_prepare($db, 'one', 'select $1::text');
pg_execute($db, 'one', ['a']); // execute
@pg_query($db, 'select nope'); // nope
pg_query($db, 'select pg_sleep(0.3)'); // slow`,
  );
  has(
    outcome,
    new RegExp(`^query failed: .*column "nope" does not exist.* ← ${at("nope")}$`, "m"),
    new RegExp(`^select pg_sleep\\(0.3\\) \\([\\d.]+ m?s\\) ← ${at("slow")}$`, "m"),
  );
  has(
    await stack.call("output", { stream: "effects" }),
    `password=[masked] dbname=postgres ← ${at("connect")}`,
    line("select $1::int [3]", at("params")),
    line("select $1::text ['a']", at("execute")),
  );
});

scenario("a subclass of PDO is watched, and none of its methods runs for us", async (stack) => {
  await stack.write({
    "Database.php": `<?php
class Database extends PDO {
    #[ReturnTypeWillChange]
    public function errorInfo() { echo 'RAN'; return []; }
    #[ReturnTypeWillChange]
    public function exec($sql) {
        return parent::exec($sql); // override
    }
    public function run($sql) {
        return $this->exec($sql);
    }
}`,
    "vendor/acme/Link.php": "<?php class Link extends PDO {}",
  });
  const code = `require 'Database.php';
require 'vendor/acme/Link.php';
(new Link('sqlite::memory:'))->exec('select 1'); // vendor
(new Database('sqlite::memory:'))->run('select 2'); // own`;
  const [outcome, at] = await run(stack, "subclass.php", code);
  lacks(outcome, "RAN");
  has(outcome, "queries through Link may be missing");
  lacks(await stack.call("rerun"), "may be missing");
  has(
    await stack.call("output", { stream: "sql" }),
    line("select 1", at("vendor")),
    line("select 2", `${stack.at("Database.php", "override")} ← ${at("own")}`),
    /^2 queries/,
  );
});

scenario("HTTP through curl, its multi interface, stream wrappers and a socket", async (stack) => {
  await stack.write({ "status.php": "<?php http_response_code((int) $_GET['is']);" });
  const url = stack.url("status.php?is=");
  const [outcome, at] = await run(
    stack,
    "http.php",
    `function get(...$urls) {
    foreach ($urls as $url) @file_get_contents($url); // wrapper
}
curl_exec(curl_init('${url}500&api_key=abc123')); // curl
$multi = curl_multi_init();
curl_multi_add_handle($multi, $handle = curl_init('${url}404')); // multi
do { curl_multi_exec($multi, $running); curl_multi_select($multi, 0.05); } while ($running);
curl_multi_remove_handle($multi, $handle);
get('${url}403', 'http://127.0.0.1:${freePort()}/');
$post = stream_context_create(['http' => ['method' => 'POST']]);
fopen('${url.replace("//", "//ann:hunter2@")}201', 'r', false, $post); // post
$socket = fsockopen('127.0.0.1', ${stack.webPort});
fwrite($socket, "GET /version.php HTTP/1.0\\r\\n\\r\\n"); // socket`,
  );
  has(
    outcome,
    "6 HTTP calls",
    new RegExp(`is=500&api_key=\\[masked\\] → 500${NOTES} ← ${at("curl")}`),
    new RegExp(`is=404 → 404${NOTES} ← ${at("multi")}`),
    line(`GET ${url}403 → 403`, at("wrapper")),
    new RegExp(`^GET http://127.0.0.1:\\d+/ failed: .*refused ← ${at("wrapper")}$`, "m"),
  );
  lacks(outcome, "PHP Warning");
  has(
    await stack.call("output", { stream: "effects" }),
    line(`POST ${url.replace("//", "//ann:[masked]@")}201 → 201`, at("post")),
    line(`GET ${stack.url("version.php")}`, at("socket")),
  );
});

scenario("mail, files, commands and error_log lines, in order", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "others.php",
    `$file = getenv('SCRATCH') ?: sys_get_temp_dir();
$file = tempnam($file, 'xdbg');
file_put_contents($file, 'x'); // write
file_get_contents($file);
unlink($file); // delete
@file_put_contents('missing/a.txt', 'x'); // denied
exec('exit 3', $lines, $code); // exec
error_log('rate is missing', 3, '/dev/null'); // log
mail('ann@example.test', 'Your order', 'Thanks'); // mail
$server = stream_socket_server('tcp://127.0.0.1:0');
$smtp = stream_socket_client('tcp://' . stream_socket_get_name($server, false));
foreach (['EHLO a', 'RCPT TO:<bob@example.test>', 'DATA', 'Subject: Hi', '.', 'QUIT'] as $text) {
    fwrite($smtp, "$text\\r\\n"); // smtp
}`,
  );
  has(
    outcome,
    "2 mails, 1 file changed, 1 command",
    new RegExp(`^write missing/a.txt failed: .*No such file or directory ← ${at("denied")}$`, "m"),
    line("run exit 3 failed: exit code 3", at("exec")),
    line("error_log: rate is missing", at("log")),
  );
  if (stack.xdebug >= 3.2) {
    has(outcome, `"Your order" failed: it returned false ← ${at("mail")}`);
  }
  const all = await stack.call("output", { stream: "effects" });
  assert.deepEqual(
    all.split("\n").map((row) => row.split(/[ :]/)[0]),
    ["write", "delete", "write", "run", "error_log", "mail", "connect", "mail"],
  );
  has(all, line('mail to bob@example.test: "Hi"', at("smtp")));
});

scenario("a process that fails beside the script tells its exit code", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "processes.php",
    `$slow = proc_open('exit 4', [], $pipes); // slow
$good = proc_open(['true'], [], $pipes);
pclose(popen('exit 5', 'r')); // pipe
$polled = proc_open('sleep 0.02; exit 6', [], $pipes); // polled
while (($status = proc_get_status($polled))['running']) usleep(5000);
proc_close($polled);
$codes = [proc_close($good), proc_close($slow), $status['exitcode']];
register_shutdown_function('proc_close', proc_open('true', [], $pipes));
echo 'codes ', implode($codes);`,
  );
  has(outcome, "5 commands", "codes 046", "exit code 0");
  lacks(outcome, "run true");
  if (stack.xdebug < 3.2) return;
  has(
    outcome,
    line("run exit 4 failed: exit code 4", at("slow")),
    line("run exit 5 failed: exit code 5", at("pipe")),
    line("run sleep 0.02; exit 6 failed: exit code 6", at("polled")),
  );
});

scenario("a save through a temporary file changes one file", async (stack) => {
  const [outcome] = await run(
    stack,
    "saves.php",
    `file_put_contents('draft.tmp', 'x');
rename('draft.tmp', 'saved.txt');`,
  );
  has(outcome, "1 file changed");
});

scenario("a killed process is not said to have exited", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "killed.php",
    `exec('kill -9 $$', $lines, $code); // waited
pclose(popen('kill -15 $$', 'r')); // piped`,
  );
  has(outcome, line("run kill -9 $$ failed: exit code or signal 9", at("waited")));
  if (stack.xdebug < 3.2) return;
  has(outcome, line("run kill -15 $$ failed: exit code or signal 15", at("piped")));
});

scenario("Symfony's Process is put down to the line that ran it", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "process.php",
    `require 'Symfony/Component/Process/autoload.php';
(new Symfony\\Component\\Process\\Process(['sh', '-c', 'exit 7']))->run(); // run`,
  );
  has(outcome, new RegExp(`^run exec 'sh' '-c' 'exit 7' failed: exit code 7 ← ${at("run")}$`, "m"));
}, { only: ["local"] });

scenario("a lock file is not changed, and a line that was not logged says so", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "lock.php",
    `$file = tempnam(getenv('SCRATCH') ?: sys_get_temp_dir(), 'xdbg');
flock(fopen($file, 'r+'), LOCK_EX);
@error_log('rate is missing', 3, 'missing/app.log'); // log`,
  );
  has(
    outcome,
    /^1 file opened for writing$/m,
    new RegExp(
      `^error_log to missing/app.log: rate is missing failed: .*No such file.* ← ${at("log")}$`,
      "m",
    ),
  );
});

scenario("secrets stay out of queries, URLs and commands", async (stack) => {
  await stack.write({ "secret/.env": "SHOP_API_KEY=k9f2Qx7LmZ04pT\n" });
  const [, at] = await run(
    stack,
    "secret/run.php",
    `$db = new PDO('sqlite::memory:');
$db->exec('create table users (name, password, api_token)');
$db->prepare('insert into users (name, password) values (?, ?)')->execute(['ann', 'hunter2']); // bound
$db->query("select * from users where name = 'ann' and api_token = 't0ken'"); // inline
$db->prepare('select ?')->execute(['k9f2Qx7LmZ04pT']); // known
exec('true --user=ann --password=hunter2'); // command`,
  );
  const all = await stack.call("output", { stream: "effects" });
  has(
    all,
    line("insert into users (name, password) values (?, ?) ['ann', [masked]]", at("bound")),
    line("select * from users where name = 'ann' and api_token = '[masked]'", at("inline")),
    line("select ? ['[masked]']", at("known")),
    line("run true --user=ann --password=[masked]", at("command")),
  );
  lacks(all, "hunter2", "t0ken", "k9f2");
}, LOCAL);

scenario("a request is watched from its first connection, and a bulk insert is cut", async (s) => {
  const { DB_SOCKET, DB_DATABASE } = mariadb.env;
  await s.write({
    "each.php": `<?php
$db = mysqli_init();
$db->real_connect('localhost', 'shop', 'db-pass-4711', '${DB_DATABASE}', 0, '${DB_SOCKET}');
mysqli_query($db, 'select 1');
(new SQLite3(':memory:'))->query('select 2');
pg_query(pg_connect('host=${postgres.folder} user=shop dbname=postgres'), 'select 3');
$many = (new PDO('sqlite::memory:'))->prepare('values (?)' . str_repeat(', (?)', 399));
foreach ([1, 1001] as $first) {
    for ($i = 0; $i < 400; $i++) $many->bindValue($i + 1, $first + $i);
    $many->execute();
}`,
  });
  has(await s.call("request", { url: s.url("each.php") }), "5 queries");
  const sql = await s.call("output", { stream: "sql" });
  has(sql, "select 1 ", "select 2 ", "select 3 ", ", 49, 50, …] [1001, 1002, ");
});

scenario("a script that hangs is seen to wait in its last call", async (stack) => {
  const code = "exec('while [ ! -e go ]; do sleep 0.05; done'); // wait";
  const [, at] = await run(stack, "hang.php", code, { stopOnEntry: true });
  const pending = await eventually(async () => {
    const text = await stack.call(stack.transcript.length === 1 ? "run" : "wait", {
      timeoutMs: 100,
    });
    return text.includes("←") && text;
  });
  has(pending, /^running/, `done (no result seen) ← ${at("wait")}`);
  await stack.shell("touch go");
  lacks(await stack.call("wait"), "no result seen");
}, LOCAL);

scenario("a worker's failed job, and a server's request, have their own effects", async (s) => {
  await s.write({
    "work.php": `<?php
$db = new PDO('sqlite::memory:');
function work($db, $name) {
    $db->prepare('select ?')->execute([$name]); // job
    if ($name !== 'good') throw new DomainException('no');
}
if ($argv[1] !== 'queue') $server = stream_socket_server("tcp://127.0.0.1:$argv[1]");
for ($round = 0; $argv[1] === 'queue' && $round < 1000; $round++) {
    usleep(20000);
    $db->query('select 0');
    try { if ($round < 6) work($db, $round === 5 ? 'bad' : 'good'); } catch (Exception $e) {}
}
$db->query('select 0');
while ($client = stream_socket_accept($server, 60)) {
    while (trim(fgets($client)) !== '');
    work($db, 'good');
    fwrite($client, "HTTP/1.1 200 OK\\r\\nConnection: close\\r\\n\\r\\n");
    fclose($client);
}`,
  });
  const started = await s.call("run_command", { command: "php work.php queue", background: true });
  // Each job that went well ends a wait too.
  let told = started;
  for (let waits = 0; waits < 7 && !told.includes("ended a job"); waits++) {
    told = await s.call("wait");
  }
  has(told, "ended a job", "\n2 queries");
  const sql = await s.call("output", { stream: "sql" });
  has(sql, line("select ? ['bad']", s.at("work.php", "job")));
  await s.call("stop");
  const port = freePort();
  await s.call("run_command", { command: `php work.php ${port}`, background: true });
  for (const _ of ["first", "second"]) {
    has(await s.call("request", { url: `http://127.0.0.1:${port}/` }), /^1 query in/m);
  }
}, LOCAL);

scenario("steps and breakpoints go through watched calls as through any other", async (stack) => {
  const { call, write, at } = stack;
  await write({
    "steps.php": `<?php
function load($db) {
    $db->query('select 1');
    return 1;
}
$db = new PDO('sqlite::memory:'); // first
$a = load($db) + strlen(file_get_contents(__FILE__)); // second
$db->exec('select 2'); // third
error_log('x', 3, '/dev/null'); // fourth
$done = true;`,
  });
  const place = (mark) => at("steps.php", mark);
  await call("run_command", {
    command: "php steps.php",
    breakpoints: [place("first"), "error_log"],
  });
  has(await call("step_into"), `break at ${place("second")}`);
  has(await call("step_over"), `break at ${place("third")}`);
  has(await call("run"), `break at ${place("fourth")}`, "breakpoint 2");
  has(await call("run"), "2 queries", `error_log: x ← ${place("fourth")}`);
});

scenario("watching changes nothing, also in handlers, forks and at shutdown", async (stack) => {
  const [outcome] = await run(
    stack,
    "calm.php",
    `$db = new PDO('sqlite::memory:');
function ask($label) {
    global $db;
    fwrite(STDOUT, $db->query("select '$label'")->fetchColumn() . ' ');
}
class Last { function __destruct() { ask('destructor'); } }
class Wrapper {
    public $context;
    function stream_open() { ask('wrapper'); return true; }
    function stream_write($text) { return strlen($text); }
}
$last = new Last();
register_shutdown_function('ask', 'shutdown');
ob_start(function ($text) { ask('output'); return $text; });
ob_end_flush();
set_error_handler(function () { ask('handler'); return false; });
@file_put_contents('/missing/a', 'x');
restore_error_handler();
stream_wrapper_register('own', 'Wrapper');
file_put_contents('own://a', 'x');
array_map('ask', ['mapped']);
array_map('unlink', [tempnam(sys_get_temp_dir(), 'xdbg')]);
foreach ((function () { ask('generator'); yield 1; })() as $one);
if (class_exists('Fiber')) (new Fiber('exec'))->start('true');
if (pcntl_fork() === 0) { ask('child'); posix_kill(getmypid(), SIGKILL); }
pcntl_wait($status);
json_decode('{');
ask('last');
echo json_last_error(), ' ', error_get_last()['line'], ' ', spl_object_id(new Last()), ' ';
echo count(preg_grep('/^[^_]/', array_keys(get_defined_vars()))), ' ';`,
  );
  const plain = await stack.shell("php calm.php 2>/dev/null");
  has(plain, "output handler wrapper mapped generator child last 4 18 ", "shutdown destructor");
  assert.equal((await stack.call("output")).trim(), plain);
  has(outcome, "10 queries");
});

scenario("100,000 queries are watched only up to a stated limit", async (stack) => {
  const [outcome, at] = await run(
    stack,
    "many.php",
    `$db = new PDO('sqlite::memory:');
for ($i = 0; $i < 100000; $i++) {
    $db->query("select $i"); // query
}
error_log('done', 3, '/dev/null');
echo memory_get_peak_usage() < 3e6 ? 'small' : 'large';`,
    { timeoutMs: 60_000 },
  );
  has(
    outcome,
    "stdout: small",
    "×2000+ select ?",
    `(stopped watching queries after 2000, the last at ${at("query")})`,
    "error_log: done",
  );
}, LOCAL);

scenario("a redirect names the header() call, and the exit after it", async (stack) => {
  const { write, call, url, at } = stack;
  await write({
    "guard.php": `<?php
header('X-Frame-Options: DENY');
if (!isset($_GET['user'])) {
    header('Location: /login'); // redirect
    header('Cache-Control: no-cache');
    exit; // exit
}
http_response_code(403); // forbid
if ($_GET['user'] === 'ann') http_response_code(200);
`,
    "account.php": "<?php\nrequire 'guard.php';\necho 'account';\n",
  });
  has(
    await call("request", { url: url("account.php") }),
    `HTTP 302 Found, set at ${at("guard.php", "redirect")}`,
    `\nended by exit at ${at("guard.php", "exit")}`,
  );
  await write({
    "old.php": "<?php\nheader('Location: account.php?user=ann', true, 301); // moved\n",
  });
  has(
    await call("request", { url: url("old.php"), followRedirects: true }),
    `HTTP 200 OK\n301 for /old.php set at ${at("old.php", "moved")}\n`,
  );
  await write({
    "late.php": "<?php\necho 'x'; @ob_end_flush(); flush();\nheader('Location: /');\n",
  });
  const late = await call("request", { url: url("late.php") });
  has(late, "200 OK\n", /^header Location: \/ failed: output had begun.* ← late.php:3$/m);
  lacks(late, "Cannot modify");
  const forbidden = await call("request", { url: url("account.php?user=bob") });
  has(forbidden, `HTTP 403 Forbidden, set at ${at("guard.php", "forbid")}`);
  lacks(forbidden, "ended by");
  const allowed = await call("request", { url: url("account.php?user=ann") });
  has(allowed, "200 OK\n", `status 403 was set at ${at("guard.php", "forbid")}, and replaced at`);
  lacks(allowed, "ended by");
});

scenario("the exit that ended a script is named, and no other", async ({ write, call, at }) => {
  await write({
    "Page.php": `<?php
namespace App;
class Base {
    function check($ok) {
        $ok or die("no"); // method
        return true;
    }
}
class Page extends Base {
    function __destruct() { $gone = true; }
}
function hook() {
    return function ($how) {
        if ($how === 'closure') exit; // closure
        return 1;
    };
}
`,
    "exits.php": `<?php
require 'Page.php';
register_shutdown_function(function () { $last = true; });
function serve($how) {
    $page = new App\\Page();
    $page->check($how !== 'method');
    App\\hook()($how);
}
if ($argv[1] === 'top') {
    exit(0); // top
}
serve($argv[1]);
exit(0);
`,
  });
  const outcome = (how) => call("run_command", { command: `php exits.php ${how}` });
  has(await outcome("method"), `\nended by exit at ${at("Page.php", "method")}`);
  has(await outcome("closure"), `\nended by exit at ${at("Page.php", "closure")}`);
  has(await outcome("top"), `\nended by exit at ${at("exits.php", "top")}`);
  lacks(await outcome("none"), "ended by");
});

scenario("an exit in a library is named, with the line that led to it", async (s) => {
  await s.write({
    "vendor/acme/pdf/Pdf.php": `<?php
class Pdf {
    function font($name) { if ($name !== 'serif') $this->fail("no font $name"); }
    function fail($message) {
        die($message); // die
    }
}
`,
    "invoice.php": `<?php
require 'vendor/acme/pdf/Pdf.php';
class Invoice extends Pdf {}
(new Invoice())->font($argv[1]); // font
echo 'printed';
`,
  });
  const outcome = (font) => s.call("run_command", { command: `php invoice.php ${font}` });
  const places = `${s.at("vendor/acme/pdf/Pdf.php", "die")} ← ${s.at("invoice.php", "font")}`;
  // On a busy machine, the libraries are read only after the first run.
  await eventually(async () => (await outcome("comic")).includes(`\nended by exit at ${places}`));
  lacks(await outcome("serif"), "ended by");
});

scenario("a query that a framework only tries is no failure", async ({ write, call }) => {
  await write({
    "vendor/drupal/Backend.php": `<?php
namespace Drupal\\Core\\Cache;
class DatabaseBackend { function get($db) { @$db->query('SELECT * FROM cache_page'); } }
`,
    "tries.php": `<?php
require 'vendor/drupal/Backend.php';
$db = new SQLite3(':memory:');
(new Drupal\\Core\\Cache\\DatabaseBackend())->get($db);
@$db->query('SELECT * FROM members');
`,
  });
  const outcome = await call("run_command", { command: "php tries.php" });
  has(outcome, "2 queries", "no such table: members");
  lacks(outcome, "cache_page");
  has(await call("output", { stream: "sql" }), "no such table: cache_page");
});

scenario("a statement shows only its own values, and SQLite's SELECT no count", async (s) => {
  await s.write({
    "values.php": `<?php
$db = new PDO('sqlite::memory:');
$db->exec('create table t (name)');
function add($db, $name) {
    $insert = $db->prepare('insert into t values (:name)');
    if ($name) $insert->bindValue(':name', $name);
    $insert->execute();
}
add($db, 'alice');
add($db, '');
$again = $db->prepare('insert into t (name) values (?)');
$again->bindValue(1, 'old');
$again->execute(['new']);
$again->execute();
$db->prepare('select * from t where name = ?')->execute(['nobody']);
$lite = (new SQLite3(':memory:'))->prepare('select ?');
$lite->bindValue(1, 'cleared');
$lite->clear();
$lite->execute();
$db->exec('BEGIN');
$db->exec('insert into t values (1); COMMIT;');
`,
  });
  lacks(await s.call("run_command", { command: "php values.php" }), "no COMMIT");
  const rows = await s.call("output", { stream: "effects" });
  has(rows, /^×2 insert into t values \(\S+\) \(/m, /\['new'\] .* values.php:14$/m);
  has(rows, /\['nobody'\] \([\d.]+ ms\)/);
  lacks(rows, "'old'", "'cleared'");
});
