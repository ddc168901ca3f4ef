import assert from "node:assert/strict";
import { postMortemOf } from "../../src/debugger/collectors/throws/post-mortem.ts";
import { ThrowLog } from "../../src/debugger/collectors/throws/throw-log.ts";

const frame = (shown, line = 1) => ({
  path: `/app/${shown}`,
  shown,
  line,
  isProject: !shown.startsWith("vendor/"),
  name: "f",
});
const KERNEL = [frame("vendor/Pipeline.php"), frame("vendor/Kernel.php"), frame("index.php")];

/** Each throw is a class, a message, its stack, and how many frames were left at its catch. */
function choose(throws, { hasFailed = true, output = "" } = {}) {
  const log = new ThrowLog();
  for (const [className, message, frames, height, more] of throws) {
    const { record } = log.add({ className, message }, frames[0], {});
    const caught = height && { frame: frames.at(-height), height };
    const snapshots = new Map([[0, { place: frames[0], name: "f", source: [], variables: [] }]]);
    Object.assign(record, { frames, caught, snapshots, ...more });
  }
  return postMortemOf(log, { hasFailed, output: () => output });
}

const MISS = ["CacheMiss", "no such key", [frame("vendor/Cache.php"), ...KERNEL], 3];
const BUG = ["DomainException", "order 7 has no lines", [frame("src/Order.php"), ...KERNEL], 2];

Deno.test("a throw that left project code beats a vendor's own, before or after it", () => {
  const { cause, isGuess } = choose([MISS, BUG, MISS]);
  assert.equal(cause.thrown.className, "DomainException");
  assert.equal(isGuess, false);
});

Deno.test("the message that the page quotes decides, through its escaping", () => {
  const named = (message, line) => ["E", message, [frame("src/A.php", line), ...KERNEL], 2];
  const throws = [named('bad <row> "777"', 1), named('bad <row> "7"', 2), named("other one", 3)];
  const causeFor = (output) => choose(throws, { output }).cause.place.line;
  assert.equal(causeFor("<h1>bad &lt;row&gt; &quot;777&quot;</h1>"), 1);
  assert.equal(causeFor('{"message":"bad \\u003Crow\\u003E \\"7\\""}'), 2);
});

Deno.test("a fatal error is the cause even of a run that looked successful", () => {
  const fatal = ["Error", "boom", [frame("src/End.php")], undefined, { endedTheScript: true }];
  assert.equal(choose([BUG, fatal], { hasFailed: false }).cause.thrown.message, "boom");
});

Deno.test("a successful run has no cause, and lists only the project's throws, counted", () => {
  const { cause, others } = choose([MISS, BUG, BUG], { hasFailed: false });
  assert.equal(cause, undefined);
  assert.deepEqual(others.map(({ record, count }) => [record.thrown.className, count]), [
    ["DomainException", 2],
  ]);
});

Deno.test("a failure with only a vendor's handled throw has no cause", () => {
  assert.equal(choose([MISS]).cause, undefined);
});

Deno.test("a throw that the project caught on the spot is only a guess", () => {
  const handled = ["E", "retrying", [frame("src/Retry.php"), ...KERNEL], 4];
  assert.equal(choose([handled]).isGuess, true);
});

Deno.test("a vendor's wrapper gives way to the project's throw inside it", () => {
  const previous = [{ className: BUG[0], message: BUG[1], at: "src/Order.php:1" }];
  const wrapper = ["ViewException", "while rendering", KERNEL, 2, { previous }];
  const chosen = choose([BUG, wrapper], { output: "while rendering" });
  assert.equal(chosen.cause.thrown.className, "DomainException");
  assert.equal(chosen.wrapper.thrown.className, "ViewException");
});
