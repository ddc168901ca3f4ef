import { has, lacks } from "../support/client.ts";
import { run } from "../support/effects.ts";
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
