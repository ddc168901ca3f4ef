import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { fromBase64, toBytes } from "../../src/bytes.ts";
import { PROCESS, THROWS } from "../../src/php/facts.ts";
import { GUARD, LOCALS, PhpCode, Snippet } from "../../src/php/snippet.ts";
import { unserialize } from "../../src/php/unserialize.ts";
import { runPhp } from "../support/php.ts";
import { TARGETS } from "../support/stack.ts";
import { REPOSITORY } from "../support/xdbg.ts";

const SOURCE = `${REPOSITORY}/src`;
const FILES = readdirSync(SOURCE, { recursive: true }).filter((name) => name.endsWith(".php"));
const ECHO = new Snippet(
  "Repeater",
  "<?php class Repeater { static function back($value) { return $value; } }",
);

/** What the calls give under plain PHP, after `setUp` has run. */
async function results(target, setUp, calls) {
  const snippets = new Set([GUARD, ...calls.flatMap(({ snippet }) => snippet.withNeeds)]);
  const declarations = [...snippets].map(({ declaration }) => `${declaration};`);
  const echoes = calls.map(({ code }) => `echo base64_encode((string) ${code}), "\\n";`);
  const output = await runPhp(target, [setUp, ...declarations, ...echoes].join("\n"));
  assert.match(output, /^[\w+/=\n]*$/);
  return output.split("\n").slice(0, -1).map((line) => unserialize(fromBase64(line)));
}

Deno.test("each snippet fits into one command, with room to spare", () => {
  for (const name of FILES.filter((one) => one.startsWith("php/snippets/"))) {
    assert.ok(Deno.statSync(`${SOURCE}/${name}`).size < 30_000, name);
  }
});

for (const target of TARGETS) {
  Deno.test(`every PHP file of ours compiles without a word [${target}]`, async () => {
    const lint = `foreach (array_slice($argv, 1) as $file) {
      passthru('php -d error_reporting=-1 -d display_errors=1 -l ' . escapeshellarg($file));
    }`;
    const paths = FILES.map((name) => `${SOURCE}/${name}`);
    assert.ok(paths.length > 10);
    assert.equal(
      await runPhp(target, lint, { args: paths, folder: SOURCE }),
      paths.map((path) => `No syntax errors detected in ${path}\n`).join(""),
    );
  });

  Deno.test(`any text stays text on its way into PHP and back [${target}]`, async () => {
    const awkward = fc.array(fc.constantFrom(..."\"'\\${}a;:é€\n\0`", "?>", "*/"));
    const texts = (await fc.sample(awkward, { seed: 5, numRuns: 100 })).map((parts) =>
      parts.join("")
    );
    const record = { list: [1, -2.5, true, null, []], "odd'key": "x" };
    assert.deepEqual(
      await results(target, "", [
        ECHO.call("back", texts),
        ECHO.call("back", record),
        ECHO.call("back", PhpCode.ofBytes("\xFF\0")),
      ]),
      [texts.map(toBytes), record, "\xFF\0"],
    );
  });

  Deno.test(`a call never reaches the application's error handler [${target}]`, async () => {
    const setUp = "set_error_handler($own = function () { echo 'HANDLER!'; });";
    assert.deepEqual(
      await results(target, setUp, [
        THROWS.call("ancestry", "Missing"),
        ECHO.call("back", new PhpCode("[set_error_handler(null) === $own, error_get_last()]")),
      ]),
      [undefined, [true, null]],
    );
  });

  Deno.test(`the process and its exceptions are described [${target}]`, async () => {
    const setUp = "$e = new RangeException('outer', 0, new class('inner') extends Error {});";
    const [process, folderText, ancestry, [[variable, , , chain]]] = await results(target, setUp, [
      PROCESS.call("describe", ["/tmp/.", "/nowhere"], false),
      PROCESS.call("readFile", "/tmp"),
      THROWS.call("ancestry", "RangeException"),
      THROWS.call("chains", LOCALS, "RangeException", []),
    ]);
    assert.deepEqual(
      [process.sapi, process.realFolders, process.pausesOnSignal, folderText],
      ["cli", [Deno.realPathSync("/tmp"), false], false, null],
    );
    assert.deepEqual(ancestry.slice(0, 3), ["RangeException", "RuntimeException", "Exception"]);
    assert.ok(ancestry.includes("Throwable"));
    assert.equal(variable, "e");
    assert.deepEqual(chain.map(({ message, line }) => [message, line]), [["outer", 1], [
      "inner",
      1,
    ]]);
    assert.match(chain[1].className, /^(Error|class)@anonymous$/);
  });
}
