import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import layers from "../../scripts/lint-layers.ts";
import { toolReference } from "../../scripts/generate.ts";
import { HEAP_FLAG } from "../../src/runtime.ts";
import { parseArguments } from "../../src/tools/arguments.ts";
import { TOOLS } from "../../src/tools/catalog.ts";
import { connect } from "../support/client.ts";
import { EVERY_TOOL, REPOSITORY } from "../support/xdbg.ts";

const read = (path) => Deno.readTextFileSync(`${REPOSITORY}/${path}`);

Deno.test("docs/tools.md is current (deno task generate)", () =>
  assert.equal(read("docs/tools.md"), toolReference()));

Deno.test("the transcript that opens the README and the page on tracing is a real one", () => {
  const transcript = read("tests/e2e/transcripts/where-does-this-wrong-total-come.txt");
  for (const page of ["README.md", "docs/tracing.md"]) {
    assert.ok(read(page).includes(transcript), page);
  }
});

Deno.test("the documented way to install the bundle has the heap flag", () =>
  assert.ok(read("docs/install.md").includes(HEAP_FLAG)));

Deno.test("every call that the skill and the docs show is a valid one", () => {
  const pages = [
    "src/setup/skill/SKILL.md",
    "README.md",
    ...[...Deno.readDirSync(`${REPOSITORY}/docs`)].map(({ name }) => `docs/${name}`),
  ];
  const calls = pages.flatMap((
    page,
  ) => [...read(page).matchAll(/(?:`|^→ )(\w+) (\{.*?\})(?:`|$)/gm)]);
  assert.ok(calls.length > 25);
  for (const [call, name, args] of calls) {
    const tool = TOOLS.find((candidate) => candidate.name === name);
    assert.ok(tool, call);
    parseArguments(tool, JSON.parse(args), {});
  }
  const names = TOOLS.flatMap(({ name, shape }) => [name, ...Object.keys(shape)]);
  for (const [, word] of read(pages[0]).matchAll(/`(\w+)`/g)) {
    assert.ok(word === "var_dump" || names.includes(word), word);
  }
});

Deno.test("the list has every tool of the Go program, plain schemas and annotations, within its token budget", async () => {
  await using xdbg = await connect(EVERY_TOOL);
  const { tools } = await xdbg.client.listTools();
  const shared =
    "request request_from_files run_command listen set_breakpoint breakpoint_list breakpoint_remove breakpoint_clear status run " +
    "step_into step_over step_out pause detach stop stack context property_get property_set eval container_status container_enable container_disable";
  assert.deepEqual(
    shared.split(" ").filter((name) => !tools.some((tool) => tool.name === name)),
    [],
  );
  assert.equal(tools.length, TOOLS.length);
  for (const { name, inputSchema, annotations } of tools) {
    assert.ok(
      inputSchema.type === "object" && !inputSchema.anyOf && Object.keys(annotations).length > 0,
      name,
    );
  }
  assert.ok(encode(JSON.stringify(tools)).length <= 3600);
  assert.match(
    xdbg.client.getInstructions().slice(0, 512),
    /request.*track.*trace.*log.*breakpoints/s,
  );
  assert.ok(xdbg.client.getInstructions().length <= 512);
  assert.equal(xdbg.stderr(), "");
});

Deno.test("the lint rule lets imports point down the layers only", () => {
  const complaints = (file, code) =>
    Deno.lint.runPlugin(layers, `${REPOSITORY}/src/${file}`, code).length;
  assert.equal(
    complaints(
      "tools/a.ts",
      'import "../debugger/api.ts"; import "./c.ts"; import "../failure.ts";',
    ),
    0,
  );
  assert.equal(
    complaints(
      "dbgp/a.ts",
      'import "../debugger/b.ts"; export * from "../host/c.ts"; await import("../cli/d.ts");',
    ),
    3,
  );
  assert.equal(complaints("failure.ts", 'export { a } from "./host/a.ts";'), 1);
});
