import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Log } from "../../src/host/log.ts";
import { runProcess } from "../../src/host/process.ts";
import { PATIENT, tempFolder } from "./support.ts";

const mask = (text: string) => text.replaceAll('se"cret', "[masked]");
const CALL = { client: "agent", tool: "request", state: "break", ms: 3 };

function linesOf(file: string) {
  return Deno.readTextFileSync(file).trim().split("\n").map((line) => {
    const { time, ...fields } = JSON.parse(line);
    assert.equal(new Date(time).toISOString(), time);
    return fields;
  });
}

async function stderrOf(options: object): Promise<string> {
  const code = `import { Log } from "${import.meta.resolve("../../src/host/log.ts")}";
    const log = new Log({ ...${JSON.stringify(options)}, mask: (text) => text.toUpperCase() });
    log.call({ tool: "run" }); log.debug("d"); log.info("i"); log.warn("w"); log.error("e");`;
  const { stdout, stderr, code: exit } = await runProcess([Deno.execPath(), "eval", code], PATIENT);
  assert.deepEqual([stdout, exit], ["", 0]);
  return stderr;
}

Deno.test("the file is private, made at the first write, and holds masked JSON lines", () => {
  using folder = tempFolder();
  const file = `${folder.path}/logs/xdbg.log`;
  const log = new Log({ level: "info", file, mask });
  log.debug("unseen");
  assert.deepEqual([existsSync(file), log.isDebug], [false, false]);
  log.info('a se"cret\nb');
  log.call({ ...CALL, arguments: { add: ['$a == se"cret'], url: "http://me:pw@shop.test/a@b" } });
  log.close();
  assert.deepEqual(linesOf(file), [
    { level: "info", message: "a [masked]\nb" },
    { ...CALL, arguments: { add: ["$a == [masked]"], url: "http://[masked]@shop.test/a@b" } },
  ]);
  assert.equal(Deno.statSync(file).mode & 0o777, 0o600);
});

Deno.test("inline headers are masked in every shape, whatever the level", () => {
  using folder = tempFolder();
  const file = `${folder.path}/xdbg.log`;
  const log = new Log({ level: "error", file, mask });
  const shapes = [
    { Cookie: "a=1", Accept: "*/*", "Bearer abc": "" },
    ["X-Key: abc", "Host: shop.test", "Bearer abc", "Accept: a\nCookie: b"],
    "Authorization: abc",
  ];
  for (const headers of shapes) log.call({ ...CALL, arguments: { headers } });
  log.close();
  assert.deepEqual(linesOf(file).map((line) => line.arguments.headers), [
    { Cookie: "[masked]", Accept: "*/*", "[masked]": "[masked]" },
    ["X-Key: [masked]", "Host: shop.test", "[masked]", "[masked]"],
    "Authorization: [masked]",
  ]);
});

Deno.test("stderr gets the messages, or only the errors when there is a file", async () => {
  using folder = tempFolder();
  assert.equal(await stderrOf({ level: "warn" }), "xdbg warn: W\nxdbg error: E\n");
  assert.equal(await stderrOf({ level: "debug", file: `${folder.path}/log` }), "xdbg error: E\n");
  assert.equal(linesOf(`${folder.path}/log`).length, 5);
});

Deno.test("a file that cannot be written is reported once, and stderr takes over", async () => {
  using folder = tempFolder();
  assert.match(
    await stderrOf({ level: "warn", file: folder.path }),
    /^xdbg warn: Cannot write the log .*--log-file\.\nxdbg warn: W\nxdbg error: E\n$/,
  );
});
