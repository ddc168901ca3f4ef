import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { REPOSITORY } from "../support/xdbg.ts";
import { mockModel } from "./mock-model.ts";

export const INSTALLED = `${REPOSITORY}/.tools/clients`;
const KEY = "made-up-key";
const PROMPT = "Debug sum.php.";
const CLAUDE_CODE = "@anthropic-ai/claude-code@2.1.358";

const LAUNCH = { command: "php sum.php", breakpoints: ["sum.php:3"] };
/** With empty optional arguments and calls sent together, as models write them. */
const TURNS = [
  [["run_command", { ...LAUNCH, cwd: "", log: [] }]],
  [["step_over", { count: 0 }], ["context", { page: 0 }]],
  [["status", {}]],
  [["run", {}]],
];

function assertDebugged(results) {
  if (Deno.env.get("XDBG_TEST_SHOW")) console.log(results.join("\n"));
  assert.equal(results.length, TURNS.flat().length, results.join("\n"));
  const [stop, step, context, status, end] = results;
  has(stop, "break at sum.php:3", /\$sum = 42/);
  has(step, "sum.php:4");
  has(context, /\$sum = 43/);
  has(status, "9123");
  has(end, "script finished", "sum is 43");
}

function claude(run, model, server, more = {}) {
  return run(["claude", "--print", PROMPT, "--allowedTools", `mcp__${server}`], {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // By default it lists no MCP tool until the model has searched for it.
    ENABLE_TOOL_SEARCH: "false",
    ...more,
  });
}

/** What an agent might look for, and the tool that it must find. */
const SEARCHES = [
  ["debug php script", "run_command"],
  ["run phpunit test with xdebug", "run_command"],
  ["debug artisan cli command", "run_command"],
  ["debug php http request 500 error", "request"],
];

export const TRIALS = {
  inspector: {
    package: "@modelcontextprotocol/inspector@2.12.0",
    async run({ run }) {
      await run(["xdbg", "init", "--client=claude-code"]);
      const inspect = (...args) =>
        run(["mcp-inspector", "--cli", "--config", ".mcp.json", "--server", "xdbg", ...args]);
      const call = ["--tool-name", "run_command", "--tool-args-json", JSON.stringify(LAUNCH)];
      has(await inspect("--method", "tools/call", ...call), "break at sum.php:3");
      lacks(
        await inspect("--method", "tools/list", "--strict"),
        /^\s*(warning|error)\b|\d warning/im,
      );
    },
  },
  gemini: {
    package: "@google/gemini-cli@0.72.0",
    async run({ box, project, run }) {
      await run(["xdbg", "init", "--client=gemini"]);
      await using model = mockModel(TURNS);
      const settings = { security: { auth: { selectedType: "gemini-api-key" } } };
      box.write("home/.gemini/settings.json", JSON.stringify(settings));
      box.write("home/.gemini/trustedFolders.json", JSON.stringify({ [project]: "TRUST_FOLDER" }));
      await run(["gemini", "--model", "gemini-2.5-pro", "--yolo", "--prompt", PROMPT], {
        GOOGLE_GEMINI_BASE_URL: model.url,
        GEMINI_API_KEY: KEY,
      });
      assertDebugged(model.results);
    },
  },
  codex: {
    package: "@openai/codex@0.177.3",
    async run({ box, project, run }) {
      await run(["xdbg", "init", "--client=codex"]);
      const play = async (turns, ...options) => {
        await using model = mockModel(turns);
        box.write(
          "home/.codex/config.toml",
          `model = "mock"\nmodel_provider = "mock"\n` +
            `[model_providers.mock]\nname = "mock"\nbase_url = "${model.url}"\nenv_key = "KEY"\n` +
            `[projects.${JSON.stringify(project)}]\ntrust_level = "trusted"\n`,
        );
        await run(["codex", "exec", "-c", "mcp_servers.xdbg.required=true", ...options, PROMPT], {
          KEY,
        });
        return model.results;
      };
      // With nobody there to approve, only what runs no PHP of the agent's goes through.
      const [cleared, launched] = await play([[["breakpoint_clear", {}]], [[
        "run_command",
        LAUNCH,
      ]]]);
      lacks(cleared, /approv|cancel/i);
      has(launched, /approv|cancel/i);
      assertDebugged(
        await play(TURNS, "-c", 'mcp_servers.xdbg.default_tools_approval_mode="approve"'),
      );
    },
  },
  opencode: {
    package: "opencode-ai@1.19.5",
    async run({ box, run }) {
      await run(["xdbg", "init", "--client=opencode"]);
      await using model = mockModel(TURNS);
      const anthropic = { options: { baseURL: model.url, apiKey: KEY }, models: { mock: {} } };
      const settings = { model: "anthropic/mock", provider: { anthropic } };
      box.write("home/.config/opencode/opencode.json", JSON.stringify(settings));
      await run(["opencode", "run", PROMPT], { OPENCODE_DISABLE_MODELS_FETCH: "1" });
      assertDebugged(model.results);
    },
  },
  "claude-code": {
    package: CLAUDE_CODE,
    async run({ run }) {
      await run(["xdbg", "init", "--client=claude-code"]);
      await using model = mockModel(TURNS);
      await claude(run, model, "xdbg");
      assertDebugged(model.results);

      await using searcher = mockModel(SEARCHES.map(([query]) => [["ToolSearch", { query }]]));
      await claude(run, searcher, "xdbg", { ENABLE_TOOL_SEARCH: "true" });
      if (Deno.env.get("XDBG_TEST_SHOW")) console.log(searcher.results.join("\n"));
      for (const [index, [query, tool]] of SEARCHES.entries()) {
        has(`${query}: ${searcher.results[index]}`, `"mcp__xdbg__${tool}"`);
      }
    },
  },
  "claude-code-plugin": {
    package: CLAUDE_CODE,
    async run({ box, run }) {
      // A copy of what is committed, as a marketplace on GitHub would give.
      await run(["git", "clone", "--quiet", REPOSITORY, box.path("marketplace")]);
      await run(["claude", "plugin", "validate", box.path("marketplace")]);
      await run(["claude", "plugin", "marketplace", "add", box.path("marketplace")]);
      await run(["claude", "plugin", "install", "xdbg@xdbg"]);
      await using model = mockModel(TURNS);
      await claude(run, model, "plugin_xdbg_xdbg");
      assertDebugged(model.results);
      assert.match(JSON.stringify(model.request), /xdbg:xdbg.{0,10}Debug live PHP/);
    },
  },
};
