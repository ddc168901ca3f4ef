import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { line, NOTES, run } from "../support/effects.ts";
import { freePort } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();
const STATUS = {
  "status.php": "<?php http_response_code((int) $_GET['is']); echo '<a><b/><b/></a>';",
};

scenario("a curl_multi transfer tells its failure, however the script collects it", async (s) => {
  await s.write(STATUS);
  const [url, down] = [s.url("status.php?is="), `http://127.0.0.1:${freePort()}/`];
  const [outcome, at] = await run(
    s,
    "multi.php",
    `function fetch($how, ...$urls) {
    $multi = curl_multi_init();
    foreach ($urls as $url) {
        curl_setopt($handles[] = $handle = curl_init($url), CURLOPT_RETURNTRANSFER, true);
        curl_multi_add_handle($multi, $handle); // add
        curl_multi_getcontent($handle);
    }
    do { curl_multi_exec($multi, $running); curl_multi_select($multi, 0.05); } while ($running);
    while ($how === 'read' && $message = curl_multi_info_read($multi)) echo $message['result'], ' ';
    foreach ($how === 'remove' ? $handles : [] as $handle) curl_multi_remove_handle($multi, $handle);
    echo curl_errno($handle), ' ';
}
fetch('remove', '${url}200', 'file://' . __DIR__ . '/status.php', '${down}removed');
fetch('leave', '${url}503', '${down}left');
fetch('read', '${down}read');`,
  );
  has(
    outcome,
    "stdout: 0 0 7 7",
    new RegExp(`/removed failed: no response.* ← ${at("add")}$`, "m"),
    /\/left failed: no response/,
    /\/read failed: .*connect/,
    "is=503 → 503",
  );
  const all = await s.call("output", { stream: "effects" });
  has(all, /is=200 → 200 \([\d.]+ m?s\)/, /status.php \([\d.]+ m?s\)/);
  lacks(all, "no result seen");
});

scenario("a busy loop over curl_multi_exec does not end the watch", async (s) => {
  await s.write(STATUS);
  const [outcome] = await run(
    s,
    "busy.php",
    `$multi = curl_multi_init();
curl_multi_add_handle($multi, $handle = curl_init('${s.url("status.php?is=502")}'));
for ($i = 0; $i < 6000 || $running; $i++) curl_multi_exec($multi, $running);
curl_multi_remove_handle($multi, $handle);
curl_exec(curl_init('${s.url("status.php?is=500")}'));`,
  );
  has(outcome, "→ 502", "→ 500");
  lacks(outcome, "stopped watching");
});

scenario("a command whose exit code PHP never learns does not read as a success", async (s) => {
  const [outcome, at] = await run(
    s,
    "codes.php",
    `system('exit 3');
passthru('exit 4');
exec('exit 5');
shell_exec('exit 6');
popen('exit 7', 'r');
system('exit 8', $code); // system
passthru('exit 10', $code); // passthru
system('true', $code); // good
pclose(popen('true', 'r')); // closed`,
  );
  has(
    outcome,
    line("run exit 8 failed: exit code 8", at("system")),
    line("run exit 10 failed: exit code 10", at("passthru")),
  );
  const all = await s.call("output", { stream: "effects" });
  for (const code of [3, 4, 5, 6, 7]) has(all, `run exit ${code} (exit code not seen`);
  has(all, new RegExp(`^run true \\([\\d.]+ m?s\\) ← ${at("good")}$`, "m"));
  if (s.xdebug >= 3.2) has(all, `run true ← ${at("closed")}`);
});

scenario("files and URLs are watched through SPL, zlib, XML and image functions", async (s) => {
  const url = s.url("status.php?is=");
  await s.write({
    "more.php": `<?php
$folder = getenv('SCRATCH');
new SplFileObject("$folder/a.csv", 'w'); // spl
new SplFileObject(__FILE__);
try { new SplFileObject('missing/b.csv', 'w'); } catch (RuntimeException $e) {} // denied
gzopen("$folder/c.gz", 'w9'); // gz
stream_context_set_default(['http' => ['method' => 'HEAD']]);
get_headers('${url}403'); // head
stream_context_set_default(['http' => ['method' => 'GET']]);
@getimagesize('${url}404'); // image
if (!class_exists('DOMDocument') || !class_exists('SimpleXMLElement')) return;
$page = new DOMDocument();
@$page->loadHTMLFile('${url}202'); // html
$page->saveHTMLFile("$folder/d.html"); // page
$page->load('${url}200'); // load
@$page->save('missing/e.xml'); // unsaved
$page->saveXML();
@simplexml_load_file('${url}500'); // feed
foreach (simplexml_load_file('${url}201')->b as $item) {
    echo $item->asXML("$folder/f.xml") ? 'item ' : '', $item->asXML(); // item
}
class Feed extends SimpleXMLElement { function __debugInfo(): ?array { echo 'RAN'; return []; } }
simplexml_load_file('${url}200', 'Feed');
set_error_handler(function () {});
simplexml_load_file('http://127.0.0.1:${freePort()}/'); // down`,
    "status.php": "<?php http_response_code((int) $_GET['is']); echo '<nav><b/><b/><odd/></nav>';",
  });
  const at = (mark) => s.at("more.php", mark);
  const outcome = await s.call("request", { url: s.url("more.php") });
  const all = await s.call("output", { stream: "effects" });
  const row = (start, mark) => new RegExp(`^${start}${NOTES} ← ${at(mark)}$`, "m");
  has(
    all,
    row("write \\S+/a.csv", "spl"),
    row("write missing/b.csv failed: .*No such file.*", "denied"),
    row("write \\S+/c.gz", "gz"),
    line(`HEAD ${url}403 → 403`, at("head")),
    line(`GET ${url}404 → 404`, at("image")),
  );
  if (!outcome.includes("item")) return assert.ok(s.container, "only an image may lack XML");
  assert.equal(await s.call("output"), await (await fetch(s.url("more.php"))).text());
  has(
    all,
    line(`request ${url}202 → 202`, at("html")),
    row("write \\S+/d.html", "page"),
    line(`request ${url}200 → 200`, at("load")),
    row("write missing/e.xml failed: .*No such file.*", "unsaved"),
    line(`request ${url}500 → 500`, at("feed")),
    row("×2 write \\S+/f.xml", "item"),
  );
  if (s.xdebug >= 3.2) has(all, row("request \\S+ failed: it returned false.*", "down"));
});

scenario("bindParam shows the value that was sent, or none", async (s) => {
  const [, at] = await run(
    s,
    "binds.php",
    `$db = new PDO('sqlite::memory:');
function send($statement) { $statement->execute(); echo json_encode($statement->fetch(PDO::FETCH_NUM)); } // helper
class User {
    private $email;
    private $extra = [];
    function &__get($name) { echo 'get '; return $this->extra[$name]; }
    function save($db) {
        $save = $db->prepare('select :own');
        $save->bindParam(':own', $this->email);
        $this->email = 'own';
        $save->execute(); // own
    }
}
($user = new User())->save($db);
$one = $db->prepare('select :a, :b');
$one->bindParam(':a', $a); $one->bindParam(':b', $b);
[$a, $b] = ['x', 'y'];
$one->execute(); // line
foreach (['a', 'b'] as $key) $one->bindParam($key, $row['in'][$key]);
$row['in']['a'] = 'first';
$one->execute(); // element
$box = new stdClass();
$one->bindParam('a', $box->list['1']); $one->bindParam('b', $user->magic);
$box->list[1] = 'boxed';
$one->execute(); // property
$box->list = [1 => 'unbound'];
$one->execute(); // replaced
$other = $db->prepare('select ?');
$early = ['early'];
$other->bindParam(1, $early[0]);
send($other);
unset($one, $other);
$copy = $row;
$copy['in']['a'] = 'copy';
echo $row['in']['a'], spl_object_id(new stdClass());`,
  );
  assert.equal((await s.call("output")).trim(), await s.shell("php binds.php"));
  has(
    await s.call("output", { stream: "effects" }),
    line("select :own [:own = 'own']", at("own")),
    line("select ? [when bound: 'early']", at("helper")),
    line("select :a, :b [:a = 'x', :b = 'y']", at("line")),
    line("select :a, :b [:a = 'first', :b = NULL]", at("element")),
    line("select :a, :b [:a = 'boxed', :b = (not seen)]", at("property")),
    line("select :a, :b [:a = (not seen), :b = (not seen)]", at("replaced")),
  );
});

scenario("counts read as lower bounds once their kind is no longer watched", async (s) => {
  const [outcome] = await run(
    s,
    "capped.php",
    `$db = new PDO('sqlite::memory:');
$db->exec('create table u (n)');
for ($i = 0; $i < 2100; $i++) $db->exec('insert into u values (1)');
exec('true');`,
    { timeoutMs: 60_000 },
  );
  has(outcome, /^at least 2000 queries in .*s, 1 command$/m, "sent at least: INSERT u ×1999");
  has(await s.call("output", { stream: "sql" }), /^at least 2000 queries/, "×1999+ insert");
  has(await s.call("output", { stream: "effects" }), "×1999+ insert");
}, { only: ["local"] });

scenario(
  "an argument that is no path, and a transfer that never began, read as such",
  async (s) => {
    await run(
      s,
      "odd.php",
      `class Path { function __toString() { return 'missing/own.txt'; } }
@file_put_contents(new SplFileInfo('missing/info.txt'), 'a');
@file_put_contents(new Path(), 'b');
try { @fopen('', 'w'); } catch (Error $e) {}
$multi = curl_multi_init();
curl_multi_add_handle($multi, $handle = curl_init('${s.url("unsent")}'));
curl_multi_remove_handle($multi, $handle);`,
    );
    has(
      await s.call("output", { stream: "effects" }),
      "write missing/info.txt failed",
      "write (Path)",
      "write (no path) failed",
      "/unsent failed: not sent",
    );
  },
);
