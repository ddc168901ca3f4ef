import { has } from "../support/client.ts";
import { EFFECT_FILES } from "../support/effect-tasks.ts";
import { eventually, freePort } from "../support/network.ts";
import { startRealApp } from "../support/real-apps.ts";
import { startStack } from "../support/stack.ts";
import { BareSession } from "./bare.ts";
import { medians, time } from "./measure.ts";

const PAGES = [
  ["wordpress", "blue-mug/", "A WordPress page"],
  ["laravel", "report", "A Laravel report"],
  ["symfony", "sales", "A Symfony report"],
];
const QUERIES = `<?php
$db = new PDO('sqlite::memory:');
for ($i = 0; $i < $argv[1]; $i++) {
    $statement = $db->prepare('select ?, ?');
    $statement->bindValue(1, $i);
    $statement->bindValue(2, 'a');
    $statement->execute();
}`;

function rowOf(name, effects, ours, floor) {
  const most = 1.1 * floor + effects;
  const limit = `floor + 10% + 1 ms an effect (${most.toFixed(0)} ms)`;
  return {
    name: `${name}, with ${effects} effects`,
    ours,
    floor,
    unit: "ms",
    limit,
    ok: ours <= most,
  };
}

/** What watching a run adds to a bare session that only sends `run`. */
export async function measureEffects() {
  const rows = [];
  for (const page of PAGES) rows.push(await measurePage(...page));
  return [...rows, ...await measureQueries()];
}

async function measurePage(name, path, title) {
  await using app = await startRealApp(name, { files: EFFECT_FILES[name] });
  await using xdbg = await app.connect();
  const url = app.url(path);
  const [ours, floor] = await medians(
    { warmUp: 15, rounds: 40 },
    () => time(() => xdbg.call("request", { url })),
    async () => {
      using listener = await eventually(() => Deno.listen({ port: app.dbgPort }));
      return await time(async () => {
        const response = fetch(url, {
          headers: { cookie: "XDEBUG_SESSION=1", connection: "close" },
        });
        const bare = await BareSession.accept(listener);
        await bare.send("run");
        bare.close();
        await (await response).text();
      });
    },
  );
  const rows = (await xdbg.call("output", { stream: "effects" })).split("\n");
  const effects = rows.reduce((sum, row) => sum + Number(/^×(\d+)/.exec(row)?.[1] ?? 1), 0);
  return rowOf(title, effects, ours, floor);
}

async function measureQueries() {
  await using stack = await startStack("local");
  await stack.write({ "queries.php": QUERIES });
  await using xdbg = await stack.connect();
  const port = freePort();
  using listener = Deno.listen({ port });
  const measure = (count) =>
    medians(
      { warmUp: 1, rounds: 3 },
      () =>
        time(async () => {
          const command = `php queries.php ${count}`;
          const outcome = await xdbg.call("run_command", { command, timeoutMs: 55_000 });
          has(outcome, `${Math.min(count, 2000)} queries`);
        }),
      () =>
        time(async () => {
          const php = stack.shell(
            `XDEBUG_MODE=debug XDEBUG_SESSION=1 XDEBUG_CONFIG=client_port=${port} php queries.php ${count}`,
          );
          const bare = await BareSession.accept(listener);
          await bare.send("run");
          bare.close();
          await php;
        }),
    );
  return [
    rowOf("1,000 prepared queries of two values", 1000, ...await measure(1000)),
    rowOf("100,000 such queries", 2000, ...await measure(100_000)),
  ];
}
