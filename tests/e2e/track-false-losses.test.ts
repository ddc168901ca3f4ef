import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const register = scenarios();
const scenario = scenariosWithAssignments(register);

scenario("a walk down an array, and a reused loop subject, lose nothing", async (s) => {
  const source = `function meta($path) {
    $value = ['date' => ['made' => 1], 'abstract' => strrev('moor egral A')];
    foreach ($path as $key) {
        $value = $value[$key];
    }
    $rows = [['name' => strrev('moor egral A'), 'others' => []]];
    foreach ($rows as $row) {
        $rows = $row['others'];
    }
    return $value;
}
echo meta(['date', 'made']);`;
  lacks(await way(s, source, "A large room"), "Lost or replaced");
});

scenario("a loss in a record that the trace cut is not blamed on a later line", async (s) => {
  const source = `function strip($article) {
    $article['content'] = preg_replace('/Price.*?euro\\./', '', $article['content']);
    return $article;
}
$line = array_fill_keys(range('A', 'z'), 1);
$line['content'] = strip_tags('<b>Price is 40 euro. Sponsored</b>');
$line = strip($line);
$line['content'] = trim($line['content']);
echo $line['content'];`;
  const [, lost] = (await way(s, source, "40 euro")).split("Lost or replaced:");
  has(lost, /^a.php:3 .*→ " Sponsored" {2}#/m);
  lacks(lost, "trim");
});

scenario("a field loses the text though another field has it too", async (s) => {
  const source = `function tidy($data) {
    $data['tags'] = implode(' ', array_slice(explode(' ', $data['tags']), 0, 2));
    return $data;
}
$tags = strrev('arbez yenom ecaps');
echo tidy(['original' => $tags, 'tags' => $tags])['tags'];`;
  has(await way(s, source, "zebra"), /^a.php:3 .*tags: "space money zebra" → "space money"/m);
});

scenario("a function that picks a record's key is no loss beside a real one", async (s) => {
  const source = `function key_of($row) { $key = ['id' => $row['id']]; return $key; }
$row = ['id' => 1, 'note' => strrev('KRAM sdrow gnol')];
$key = key_of($row);
echo $key['id'], substr($row['note'], 0, 4);`;
  const answer = await way(s, source, "MARK");
  has(answer, '"long words MARK" → "long"');
  lacks(answer, "was dropped");
});

scenario("the way back passes over writes to other keys", async (s) => {
  const source = `$settings = ['unit' => 1024000];
$settings['language'] = strtolower('EN');
function megabytes($bytes) { global $settings; return $bytes / $settings['unit']; }
$list = [];
foreach ([['quota' => 125952000]] as $row) {
    $row['flag'] = 0;
    $list[] = $row;
}
echo megabytes($list[0]['quota']), ' MB';`;
  const answer = await way(s, source, "123");
  has(answer, "foreach ([['quota' => 125952000]] as $row)", ":2  $settings = ['unit'");
  lacks(answer, "language", "flag", "into a copy");
});

scenario("a write into a loop's copy, and an unset, are named as losses", async (s) => {
  const copy = `$links = [['title' => 'a']];
foreach ($links as $link) {
    $link['note'] = strrev('emit gnidaeR');
}
echo json_encode($links);`;
  has(await way(s, copy, "Reading time"), /^Probably lost: a.php:4 .*into a copy/m);
  const unset = `function save($skipped) {
    $row = ['name' => 'Al', 'phone' => strrev('9910-555')];
    unset($row['name']);
    foreach ($skipped as $key) unset($row[$key]);
    echo count($row);
}
save(['phone']);`;
  has(await way(s, unset, "555-0199"), "Perhaps lost: a.php:5  unset($row[$key]);");
});

register("of two files that hold a text, neither is given as sure", async (s) => {
  await s.write({ "meta.json": '{"abstract":"640×480"}', "page.html": "<p>640&times;480</p>" });
  const source = `$meta = json_decode(file_get_contents('meta.json'));
echo file_get_contents('page.html');`;
  has(await way(s, source, "640×480"), /a guess.*meta.json/, /a guess.*page.html/);
});

scenario(
  "a namesake in a new or unrelated object, or in the next item, replaces nothing",
  async (s) => {
    const source = `class Cell { public $name; function fill($name) { $this->name = $name; } }
class Node { public $name; function rename($name) { $this->name = $name; } }
class Leaf extends Cell { function __construct() { $this->name = strrev('faeL'); } }
(new Cell())->fill(strrev('ksed tunlaW'));
(new Node())->rename('root');
new Leaf();
foreach ([[strrev('ksed tunlaW')], ['other']] as $arguments) {
    foreach ($arguments as $at => $argument) {
        $arguments[$at] = json_encode($argument);
    }
}`;
    lacks(await way(s, source, "Walnut desk"), '"root"', '"Leaf"', /→ .*other/);
  },
);

register("a longer name is no origin of a word that stands by itself", async (s) => {
  const source = `function setting($name) { return strlen($name); }
setting('sql_auto_increment');
setting(strrev('tnemercni_otua'));`;
  const answer = await way(s, source, "auto_increment");
  has(answer, "strrev");
  lacks(answer, "sql_auto");
});

scenario(
  "a test in a loop has the values of the turn in which it let a statement run",
  async (s) => {
    const source = `$place = 0;
$text = '';
foreach (['ab', 'cd', 'ef'] as $item) {
    if ($place > 0) {
        $text .= ',';
    }
    $text .= strrev($item);
    $place = $place + 1;
}
echo trim($text);`;
    has(await way(s, source, "ba,dc,fe"), "under if ($place > 0) with $place = 2");
  },
);

scenario("a loop that skips a record is told beside a filter that drops it", async (s) => {
  const source = `function names(array $rows) {
    $names = [];
    foreach ($rows as $row) {
        if (!$row['on']) continue;
        $names[] = $row['name'];
    }
    return $names;
}
$rows = [['name' => 'Widget', 'on' => true, 'sale' => true], ['name' => 'Gadget', 'on' => false, 'sale' => false]];
$list = names($rows);
$sale = array_filter($rows, fn($row) => $row['sale']);
echo implode(',', $list), count($sale);`;
  has(await way(s, source, "Gadget"), "if (!$row['on']) continue;  ⇒ its on = false");
});

scenario("a literal is a guess where a join made the same text", async (s) => {
  const source = `$unused = 'Pending';
$status = 'Pen' . strtolower('DING');
echo $status;`;
  has(await way(s, source, "Pending"), /^\(a guess\) \S+:2 /m, /^\(a guess\) :3 /m);
});
