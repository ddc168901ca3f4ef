import assert from "node:assert/strict";
import { FRAMEWORK_CALLS } from "../../src/frameworks/all.ts";
import { SourceText } from "../../src/php/source/source-text.ts";
import { PathMap } from "../../src/project/paths.ts";
import { bodyOf, defineFromSource } from "../../src/trace/flow/body.ts";
import { unrunStatements } from "../../src/trace/flow/unrun.ts";
import { IndexBuilder } from "../../src/trace/reader/indexer.ts";
import { Trace } from "../../src/trace/reader/trace.ts";
import { TRACE_SETTINGS } from "../../src/trace/trace-settings.ts";
import { generateProgram, LIBRARY } from "./program.ts";

const PROGRAMS = 60;

function php(folder, script, settings = {}) {
  const flags = Object.entries(settings).flatMap((pair) => ["-d", pair.join("=")]);
  const env = {
    NOTES: `${folder}/notes`,
    XDEBUG_MODE: settings["xdebug.trace_format"] ? "trace" : "off",
  };
  return new Deno.Command("php", { args: [...flags, script], cwd: folder, env }).output();
}

async function openTrace(folder) {
  await php(folder, "a.php", {
    ...TRACE_SETTINGS,
    "xdebug.start_with_request": "yes",
    "xdebug.output_dir": folder,
    "xdebug.trace_output_name": "run",
  });
  const files = [{
    path: `${folder}/run.xt`,
    script: `${folder}/a.php`,
    ownFiles: [],
    definitions: new Map(),
    parents: new Map(),
    throwMarks: [],
    ending: "complete",
  }];
  const mappings = [{ host: folder, container: folder }];
  const onHost = (path) =>
    path.endsWith("/a.php") ? new SourceText(Deno.readTextFileSync(path)) : undefined;
  const trace = new Trace(await new IndexBuilder().finish(files), files, {
    paths: new PathMap({ root: folder, mappings, showRelative: true }),
    sources: { onHost, isNewerThan: () => false },
    frameworks: FRAMEWORK_CALLS,
  });
  await defineFromSource(trace);
  return trace;
}

/** The lines whose statements are all marked as not run, in every call of their function. */
async function linesNeverRun(trace) {
  const verdicts = new Map();
  for (let call = 1; call <= trace.count; call++) {
    const body = await bodyOf(trace, call);
    const unrun = body && unrunStatements(trace, body);
    for (const statement of body?.routine.statements ?? []) {
      verdicts.set(statement.line, (verdicts.get(statement.line) ?? true) && unrun.has(statement));
    }
  }
  return [...verdicts].filter(([, isUnrun]) => isUnrun).map(([line]) => line);
}

Deno.test("no line of a generated program that ran is marked as not run", async () => {
  const folder = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-" }));
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => Deno.remove(folder, { recursive: true }));
  await Deno.writeTextFile(`${folder}/library.php`, LIBRARY);
  let marked = 0;
  for (let seed = 1; seed <= PROGRAMS; seed++) {
    const { source, twin } = await generateProgram(seed, 8.1);
    await Deno.writeTextFile(`${folder}/a.php`, source);
    await Deno.writeTextFile(`${folder}/twin.php`, twin);
    await Deno.writeTextFile(`${folder}/notes`, "");
    await php(folder, "twin.php");
    const passes = (await Deno.readTextFile(`${folder}/notes`)).split("\n").filter(Boolean)
      .map((row) => JSON.parse(row)[1]);
    using trace = await openTrace(folder);
    const lines = await linesNeverRun(trace);
    marked += lines.length;
    const wrong = lines.filter((line) => passes.includes(line));
    assert.deepEqual(wrong, [], `program ${seed}:\n${source}`);
  }
  assert.ok(marked > PROGRAMS, `only ${marked} lines were marked`);
});
