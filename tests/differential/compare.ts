import assert from "node:assert/strict";
import { generateProgram, LIBRARY } from "./program.ts";

const TIMEOUT = { timeoutMs: 55_000 };
/** Programs that run longer add time, and no new kind of case. */
const MAX_PASSES = 600;

async function allPages(call, tool, args) {
  const rows = [];
  for (let page = 1;; page++) {
    const text = await call(tool, { ...args, page });
    rows.push(...text.split("\n").filter((row) => !row.startsWith("(page ")));
    if (!text.includes(`next: page ${page + 1}`)) return rows;
  }
}

/** Fails at the first row that differs, with a few before it. */
function assertSameRows(actual, expected, what) {
  const length = Math.max(actual.length, expected.length);
  const at = Array.from({ length }).findIndex((_, index) => actual[index] !== expected[index]);
  const near = (rows) => rows.slice(Math.max(0, at - 3), at + 3).join(", ");
  assert.ok(
    at < 0,
    `${what}, row ${at + 1}\n  xdbg:    ${near(actual)}\n  program: ${near(expected)}`,
  );
}

async function checkLog(call, passes, what) {
  const rows = (await allPages(call, "output", { stream: "log" })).flatMap((row) => {
    const [, logged, times = 1] = /^\S+ (L\d+=.*?)(?: \(×(\d+)\))?$/.exec(row) ?? [];
    return logged ? Array(Number(times)).fill(logged) : [];
  });
  assertSameRows(rows, passes.map(([line, v]) => `L${line}=${v}`), what);
}

/** Each written value is unique. One that was gone by the next halt may be `(not seen)`. */
async function checkHistory(call, writes) {
  const text = (await allPages(call, "history", { variable: "$v" })).join("\n");
  const changes = [
    ...text.matchAll(/^#\d+ (?:\(call \d+\) )?(?:line |\S+:)(\d+)(?:: | .*\n +)(.+) → (.+)$/gm),
  ];
  const left = writes.map(([line, old, now]) => [line, old ?? "(unset)", now].map(String));
  for (const [row, line, old, now] of changes) {
    const index = left.findIndex((write) =>
      write[0] === line && (old.startsWith("(not seen") || write[1] === old) &&
      (now.startsWith("(not seen") || write[2] === now)
    );
    if (index < 0 && now === "(not seen, perhaps unchanged)") continue;
    assert.ok(index >= 0, `history shows a change that the program did not make: ${row}`);
    left.splice(index, 1);
  }
  assert.ok(left.length === 0, `history lacks (line, from, to): ${left.slice(0, 3).join("; ")}`);
}

/**
 * Runs one generated program plainly and in each way under xdbg, and throws at the first difference.
 * `php` is the command. Gives the number of passes, or 0 for a program that is too long to try.
 */
export async function compareProgram({ write, shell, call, php: version }, seed, php = "php") {
  const { source, twin, lines } = await generateProgram(seed, version);
  const [file, twinFile] = [`p${seed}.php`, `twin${seed}.php`];
  await write({ "library.php": LIBRARY, [file]: source, [twinFile]: twin });
  const scratch = (name) => `"\${SCRATCH:-.}/${name}-${seed}"`;
  const run = `${php} -d display_errors=1 -d log_errors=0`;
  const commandTo = (out) => `${run} ${file} > ${out}; echo "exit $?" >> ${out}`;
  const [plain, notes] = ["plain", "notes"].map(scratch);
  const counted = await shell(
    `${commandTo(plain)}; NOTES=${notes} ${run} ${twinFile} >/dev/null; cat ${notes}; rm ${notes}`,
  );
  const rows = counted.split("\n").map((row) => JSON.parse(row));
  const [passes, writes] = ["pass", "write"].map((kind) =>
    rows.filter(([first]) => first === kind).map((row) => row.slice(1))
  );
  if (passes.length > MAX_PASSES) return 0;

  const comparisons = [];
  async function debugged(what, options, then = undefined) {
    const out = scratch(`out${comparisons.length}`);
    const command = commandTo(out);
    comparisons.push(
      `diff ${plain} ${out} 2>&1 || echo "${what}, the output or exit code differs"`,
    );
    let result = await call("run_command", { command, ...options, ...TIMEOUT });
    // A series of steps ends early at each exception that leaves its frame.
    for (let calls = 0; then && result.includes("break at") && calls < MAX_PASSES; calls++) {
      result = await call(then, { count: 10_000, ...TIMEOUT });
    }
  }
  const logpoint = (line) => `${file}:${line} L${line}={$v ?? null}`;

  await debugged("with no options", {});

  await debugged("with a logpoint on every line", { log: lines.map(logpoint) });
  await checkLog(call, passes, "with a logpoint on every line");

  const some = lines.filter((line) => (line * 7 + seed) % 3 === 0);
  const isOdd = (line) => line % 2 === 1;
  const log = some.map((line) => logpoint(line) + (isOdd(line) ? " if ($v ?? 0) % 2 === 1" : ""));
  const wanted = passes.filter(([line, v]) => some.includes(line) && (!isOdd(line) || v % 2 === 1));
  await debugged("with some logpoints", { log });
  await checkLog(call, wanted, "with some logpoints");

  await debugged("recorded", { record: file });
  await checkHistory(call, writes);

  const motion = seed % 2 ? "step_into" : "step_over";
  await debugged(`under ${motion}`, { stopOnEntry: true, log }, motion);
  await checkLog(call, wanted, `with some logpoints, under ${motion}`);
  // One shell compares all the outputs, since each `docker exec` takes as long as a run.
  assert.equal(await shell(comparisons.join("; ")), "");
  return passes.length;
}
