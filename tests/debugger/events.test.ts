import assert from "node:assert/strict";
import { EventQueue } from "../../src/debugger/events.ts";

const stop = (run, session) => ({ kind: "stop", run, session });
const outcome = (run) => ({ kind: "outcome", run });
const FOREVER = { timeoutMs: 60_000 };

function queueOf(...updates) {
  const events = new EventQueue();
  for (const update of updates) events.publish(update);
  return events;
}

Deno.test("events stay unseen, oldest first, until the cursor passes each", () => {
  const events = queueOf(stop(1, 1), outcome(2), stop(1, 3));
  events.see(outcome(2));
  assert.deepEqual(events.unseen, [stop(1, 1), stop(1, 3)]);
  assert.deepEqual(events.cursor, { run: 2, lastEvent: "outcome", chosen: undefined });
  events.see(stop(1, 3));
  events.see({ kind: "pending", run: 4 });
  assert.deepEqual(events.unseen, [stop(1, 1)]);
  assert.deepEqual(events.cursor, { run: 4, lastEvent: "pending", chosen: { run: 1, session: 3 } });
});

Deno.test("a resume outdates its session's stop, and an outcome all of its run's events", () => {
  const events = queueOf(stop(1, 1), stop(1, 2), stop(2, 3));
  events.publish({ kind: "progress", run: 1 });
  assert.equal(events.unseen.length, 3);
  events.publish({ kind: "progress", run: 1, session: 1 });
  assert.deepEqual(events.unseen, [stop(1, 2), stop(2, 3)]);
  events.publish(outcome(1));
  assert.deepEqual(events.unseen, [stop(2, 3), outcome(1)]);
});

Deno.test("the outcome of a run that the client left is dropped, unless it came back in time", () => {
  const events = queueOf(outcome(1));
  for (const run of [1, 2, 3]) events.skipOutcome(run);
  events.skipOutcome(3, false);
  for (const update of [stop(2, 1), outcome(2), outcome(3)]) events.publish(update);
  assert.deepEqual(events.unseen, [outcome(3)]);
});

Deno.test("notices are given once, without repeats, and at most ten", () => {
  const events = queueOf(stop(1, 1));
  for (let port = 0; port < 40; port++) events.notify({ kind: "portMissed", port: port >> 1 });
  assert.deepEqual(events.takeNotices().map(({ port }) => port), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  assert.deepEqual(events.takeNotices(), []);
  assert.deepEqual(events.unseen, [stop(1, 1)]);
});

Deno.test("each run's log lines are new only once", () => {
  const events = queueOf();
  const counts = [[1, 3], [2, 1], [1, 3], [1, 5]].map(([run, total]) =>
    events.seeUpTo(run, "logLines", total)
  );
  assert.deepEqual(counts, [3, 1, 0, 2]);
});

Deno.test("all waiters find an event before any of them passes it", async () => {
  const events = queueOf();
  const take = async () => {
    const event = await events.until(() => events.unseen[0], FOREVER);
    events.see(event);
    return event;
  };
  const waiters = Promise.all([take(), take()]);
  events.publish(stop(1, 1));
  assert.deepEqual(await waiters, [stop(1, 1), stop(1, 1)]);
});

Deno.test("a wait ends at its signal or its deadline, and looks no more after that", async () => {
  const events = queueOf();
  let looks = 0;
  const look = () => void looks++;
  const cancel = new AbortController();
  const cancelled = events.until(look, { ...FOREVER, signal: cancel.signal });
  cancel.abort();
  assert.equal(await cancelled, undefined);
  assert.equal(await events.until(look, { timeoutMs: 0 }), undefined);
  events.publish(stop(1, 1));
  assert.equal(looks, 2);
});
