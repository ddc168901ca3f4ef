import assert from "node:assert/strict";
import { connect, isRunning, Project, restartsIn, SUPERVISE, supervise, Wire } from "./harness.ts";
import { eventually } from "../support/network.ts";

Deno.test("10,000 calls across 100 restarts: none lost, doubled or run uninitialised", async () => {
  using project = new Project();
  await using session = await connect(project, [...SUPERVISE, "--restart-every", "0.02"]);
  const answers = [];
  let sent = 0;
  // The fixture refuses calls until it is initialised, and a refusal fails the test.
  const caller = async (limit, enough) => {
    while (sent < limit || !enough()) {
      const number = sent++;
      answers[number] = await session.call("echo", number);
    }
  };
  // Each hundred goes on until one more restart has happened, however fast the machine is.
  for (let round = 1; round <= 100; round++) {
    const before = answers.at(-1)?.pid;
    const restarted = () => answers.at(-1)?.pid !== (before ?? answers[0].pid);
    await Promise.all(Array.from({ length: 8 }, () => caller(round * 100, restarted)));
  }

  const numbers = Array.from({ length: sent }, (_, number) => number);
  const executed = project.calls("echo");
  assert.ok(sent >= 10_000);
  assert.ok(new Set(answers.map(({ pid }) => pid)).size > 100);
  assert.deepEqual(answers.map(({ value }) => value), numbers);
  assert.deepEqual(executed.map(({ params }) => params.arguments.value), numbers);
  assert.deepEqual(executed.map(({ pid }) => pid), answers.map(({ pid }) => pid));
  assert.deepEqual([session.errors, session.notifications], [[], []]);
  assert.match(
    session.log,
    /restarted \(scheduled\) in \d+ ms: pid \d+, buffer \d+\/1000 messages/,
  );
  assert.doesNotMatch(session.log, /crashed/);
});

Deno.test("only a change to a watched file restarts the server", async () => {
  using project = new Project();
  await using session = await supervise(project, ["--watch", "settings.ini"]);
  const reasons = () =>
    [...session.log.matchAll(/restarted \((.*) changed\)/g)].map(([, at]) => at);
  await session.restart();
  project.write("settings.ini");
  for (const ignored of ["src/notes.txt", "index.php", "src/settings.ini"]) project.write(ignored);
  Deno.readTextFileSync(`${project.root}/src/Tool/Echo.php`);
  await eventually(() => restartsIn(session) === 2);
  assert.deepEqual(reasons(), ["src/Tool/Echo.php", "settings.ini"]);
});

Deno.test("deleting a file, moving a folder in or out and replacing the watched folder all count", async () => {
  using project = new Project();
  project.write("src/Old.php");
  Deno.mkdirSync(`${project.root}/staged`);
  project.write("staged/New.php");
  await using session = await supervise(project);
  project.remove("src/Old.php");
  await eventually(() => session.log.includes("(src/Old.php changed)"));
  Deno.renameSync(`${project.root}/staged`, `${project.root}/src/Moved`);
  await eventually(() => session.log.includes("(src/Moved/New.php changed)"));
  Deno.renameSync(`${project.root}/src/Moved`, `${project.root}/staged`);
  await eventually(() => restartsIn(session) === 3);
  Deno.mkdirSync(`${project.root}/next/Tool`, { recursive: true });
  project.remove("src");
  Deno.renameSync(`${project.root}/next`, `${project.root}/src`);
  await eventually(() => session.log.includes("(src changed)"));
  project.touch();
  await eventually(() => session.log.includes("(src/Tool/Echo.php changed)"));
});

Deno.test("a planned restart lets the call in flight finish, and holds later ones", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  wire.call(1, "block", "go");
  const [{ pid }] = await eventually(() => project.calls("block")[0] && project.calls("block"));
  project.touch();
  await wire.logged(/restarting \(.*\): waiting up to 30 s/);
  wire.call(2, "echo");
  project.write("go");
  assert.equal((await wire.reply(1)).result.structuredContent.pid, pid);
  assert.notEqual((await wire.reply(2)).result.structuredContent.pid, pid);
});

Deno.test("a call that outlasts the grace time gets an error and is not run again", async () => {
  using project = new Project();
  await using session = await supervise(project, ["--grace", "0.05"]);
  const refused = assert.rejects(session.call("block", "never"), /SIGTERM.*Raise --grace/);
  await eventually(() => project.calls("block").length);
  await session.restart();
  await refused;
  assert.equal((await session.call("echo", 1)).value, 1);
  assert.equal(project.calls("block").length, 1);
});

Deno.test("the old server gets end of input, SIGTERM and SIGKILL, and so do its children", async () => {
  using project = new Project();
  await using session = await supervise(project);
  const { pid, value: forked } = await session.call("fork");
  await session.call("be stubborn");
  const eventsOf = (who) =>
    project.journal().filter((entry) => entry.pid === who && entry.event).map(({ event }) => event);
  await eventually(() => eventsOf(forked).length);
  await session.restart();
  assert.deepEqual(eventsOf(pid), ["start", "stubborn", "end of input", "SIGTERM"]);
  assert.deepEqual(eventsOf(forked), ["stubborn", "SIGTERM"]);
  await eventually(() => !isRunning(pid) && !isRunning(forked));
});

Deno.test("children do not outlive a server that crashed", async () => {
  using project = new Project();
  await using session = await supervise(project);
  const { value: forked } = await session.call("fork");
  assert.ok(isRunning(forked));
  await assert.rejects(session.call("exit", 1), /exit code 1/);
  await eventually(() => !isRunning(forked));
});

Deno.test("a request that the old server never took in whole goes to the new one", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project, ["--grace", "0.05"]);
  wire.call(1, "block", "never");
  await eventually(() => project.calls("block").length);
  const moreThanAPipeHolds = "x".repeat(2_000_000);
  wire.call(2, "echo", moreThanAPipeHolds);
  // Its refusal shows that the call before it has been read.
  wire.sendLine("{");
  await wire.reply(null);
  await wire.restart();
  assert.ok((await wire.reply(2)).result.structuredContent.value === moreThanAPipeHolds);
  assert.equal(project.calls("echo").length, 1);
});
