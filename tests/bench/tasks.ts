import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { HAS_SYMFONY, order, SHOP, SYMFONY } from "../support/apps.ts";
import { connect } from "../support/client.ts";
import { EFFECT_FILES, EFFECT_TASKS } from "../support/effect-tasks.ts";
import { LOGINS } from "../support/logins.ts";
import { browse } from "../support/network.ts";
import { startRealApp } from "../support/real-apps.ts";
import { startStack } from "../support/stack.ts";
import { TASKS } from "../support/tasks.ts";
import { EVERY_TOOL } from "../support/xdbg.ts";

const post = ({ call, url }, price, more) =>
  call("request", { url: url("symfony.php/orders"), method: "POST", body: order(price), ...more });

const SYMFONY_TASKS = [
  {
    name: "A stop in a Symfony controller",
    calls: 1,
    tokens: 800,
    perform: (s) => post(s, 20, { breakpoints: [s.at("src/OrderController.php", "reply")] }),
  },
  { name: "Why a 500, in Symfony?", calls: 1, tokens: 800, perform: (s) => post(s, -20) },
];

const WORDPRESS_PAGE = {
  app: "wordpress",
  name: "An ordinary WordPress page",
  calls: 1,
  tokens: 250,
  async perform({ call, url, sql }) {
    // The stock theme has the long head and the menus that the tests' own theme lacks.
    await sql(
      "UPDATE wp_options SET option_value = 'twentytwentythree' WHERE option_name IN ('template', 'stylesheet')",
    );
    await call("request", { url: url("blue-mug/") });
  },
};

export function rowOf({ name, calls, tokens }, transcript) {
  const made = transcript.length;
  const ours = transcript.reduce((sum, { text }) => sum + encode(text).length, 0);
  const limit = [`${calls} call${calls > 1 ? "s" : ""}`, tokens && `${tokens} tokens`].filter(
    Boolean,
  ).join(", ");
  return {
    name,
    ours,
    unit: `tokens in ${made} call${made > 1 ? "s" : ""}`,
    limit,
    ok: made <= calls && ours <= (tokens ?? Infinity),
  };
}

/** Calls and o200k tokens, counted over all results of each task. */
export async function measureTasks() {
  await using stack = await startStack("local");
  await stack.write({ ...SHOP, ...SYMFONY });
  await browse(stack.url("symfony.php/warm-up"));
  const rows = [];
  for (const { name, calls, tokens, perform } of [...TASKS, ...HAS_SYMFONY ? SYMFONY_TASKS : []]) {
    await using xdbg = await stack.connect();
    await perform({ ...stack, ...xdbg });
    rows.push(rowOf({ name, calls, tokens }, xdbg.transcript));
  }
  for (const task of [WORDPRESS_PAGE, ...LOGINS]) {
    await using app = await startRealApp(task.app);
    await using xdbg = await app.connect();
    await task.perform({ ...app, ...xdbg });
    rows.push(rowOf(task, xdbg.transcript));
  }
  for (const [name, files] of Object.entries(EFFECT_FILES)) {
    await using app = await startRealApp(name, { files });
    for (const task of EFFECT_TASKS.filter((each) => each.app === name)) {
      await using xdbg = await app.connect();
      await task.perform({ ...app, ...xdbg });
      rows.push(rowOf(task, xdbg.transcript));
    }
  }
  await using xdbg = await connect(EVERY_TOOL);
  const ours = encode(JSON.stringify((await xdbg.client.listTools()).tools)).length;
  return [...rows, {
    name: "tools/list, with every tool",
    ours,
    unit: "tokens",
    limit: "3600 tokens",
    ok: ours <= 3600,
  }];
}
