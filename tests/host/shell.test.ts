import assert from "node:assert/strict";
import * as fc from "fast-check";
import { execArgv } from "../../src/host/exec-prefix.ts";
import { runProcess } from "../../src/host/process.ts";
import {
  hostShell,
  isHostProgram,
  needsRawArguments,
  programCandidates,
  shellQuote,
  splitWords,
} from "../../src/host/shell.ts";
import { PATIENT, tempFolder } from "./support.ts";

const word = fc.string({ unit: fc.constantFrom(..."ab1 \t\n'\"\\$`!*?~#&|;<>(){}[]=%^-é😀") });
const words = fc.array(word, { minLength: 1, maxLength: 12 });
const printing = (list: string[]) => `printf '%s\\0' ${list.map(shellQuote).join(" ")}`;

async function printed(argv: string[]): Promise<string[]> {
  return (await runProcess(argv, PATIENT)).stdout.split("\0").slice(0, -1);
}

Deno.test("a quoted word reaches a real shell unchanged", () =>
  fc.assert(
    fc.asyncProperty(words, async (list) => {
      assert.deepEqual(await printed(hostShell(printing(list))), list);
    }),
    { seed: 1, numRuns: 60 },
  ));

Deno.test("splitting undoes quoting", () =>
  fc.assert(
    fc.property(words, (list) => {
      assert.deepEqual(splitWords(list.map(shellQuote).join(" "), "linux"), list);
    }),
    { seed: 2, numRuns: 500 },
  ));

Deno.test("lines split as each platform's shell splits them", () => {
  assert.deepEqual(
    splitWords(`cd a\\ b&&php "x \\"y\\" \\n" '' \\\n z`, "linux"),
    ["cd", "a b", "&&", "php", 'x "y" \\n', "", "z"],
  );
  assert.deepEqual(
    splitWords(`"C:\\Program Files\\php.exe" it's C:\\app`, "windows"),
    ["C:\\Program Files\\php.exe", "it's", "C:\\app"],
  );
});

Deno.test("Windows runs a line in cmd.exe, passed as it is", () => {
  const argv = hostShell('echo "a b"', "windows");
  assert.deepEqual(argv, ["cmd.exe", "/d", "/s", "/c", '"echo "a b""']);
  assert.equal(needsRawArguments(argv), true);
  assert.equal(needsRawArguments(hostShell("echo", "darwin")), false);
});

Deno.test("a host program is an executable file on the PATH or at a path", () => {
  using folder = tempFolder();
  folder.script("tool", "#!/bin/sh");
  Deno.writeTextFileSync(`${folder.path}/data`, "");
  const found = ["sh", "./tool", "tool", "./data", "./", "xdebug-on", ""]
    .filter((name) => isHostProgram(name, folder.path));
  assert.deepEqual(found, ["sh", "./tool"]);
});

Deno.test("Windows looks in the working folder first, with each ending", () => {
  const search = { cwd: "C:\\app", path: '"D:\\my bin";', extensions: ".EXE;.CMD" };
  assert.deepEqual(programCandidates("ddev", search, "windows"), [
    "C:\\app\\ddev.EXE",
    "C:\\app\\ddev.CMD",
    "D:\\my bin\\ddev.EXE",
    "D:\\my bin\\ddev.CMD",
  ]);
  assert.deepEqual(programCandidates("bin/on.cmd", search, "windows"), ["C:\\app\\bin\\on.cmd"]);
});

Deno.test("a script is quoted once more for each shell on its way", () => {
  const shellsFor = (prefix: string) => {
    let rest = splitWords(execArgv(prefix, "a b", "linux")[2].slice(prefix.length), "linux");
    let shells = 0;
    for (; rest.length === 1; shells++) rest = splitWords(rest[0], "linux");
    assert.deepEqual(rest, ["sh", "-c", "a b"]);
    return shells;
  };
  const expected = {
    "docker compose exec -T php": 0,
    "docker compose exec -T ssh": 0,
    "cd ssh && ddev exec --raw --": 0,
    "kubectl exec -i pod -c app --": 0,
    "ssh host": 1,
    "/usr/bin/ssh -p 22 host docker exec -i php": 1,
    "vagrant ssh -c": 1,
    "docker exec php bash -lc": 1,
    "ssh gate ssh host": 2,
    "ssh host su app -c": 2,
  };
  const actual = Object.keys(expected).map((prefix) => [prefix, shellsFor(prefix)]);
  assert.deepEqual(Object.fromEntries(actual), expected);
});

Deno.test("a script from Windows holds nothing that cmd.exe acts on, and arrives whole", () =>
  fc.assert(
    fc.asyncProperty(
      words,
      fc.constantFrom("docker exec php", "ssh host"),
      async (list, prefix) => {
        const line = execArgv(prefix, printing(list), "windows")[4].slice(1 + prefix.length, -1);
        assert.match(line, /^( sh -c)? "[^"%!^&|<>\n]*[^"\\]"$/);
        const argv = splitWords(line, "windows");
        assert.deepEqual(await printed(prefix === "ssh host" ? hostShell(argv[0]) : argv), list);
      },
    ),
    { seed: 3, numRuns: 40 },
  ));
