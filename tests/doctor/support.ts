import assert from "node:assert/strict";
import { dirname, resolve } from "node:path";
import { parse, stringify } from "yaml";
import { output } from "../support/stack.ts";
import { XDBG } from "../support/xdbg.ts";

export function startDoctor(args, { cwd, env = {} }) {
  return new Deno.Command(XDBG[0], {
    args: [...XDBG.slice(1), "doctor", ...args],
    cwd,
    env: { CLAUDE_PROJECT_DIR: "", ...env },
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

export async function runDoctor(args, options) {
  const { code, stdout, stderr } = await startDoctor(args, options).output();
  const decoder = new TextDecoder();
  return { code, text: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** The JSON report, with its first failure as `cause`. */
export async function report(args, options) {
  const { code, text, stderr } = await runDoctor(["--json", ...args], options);
  assert.equal(stderr, "");
  const parsed = JSON.parse(text);
  assert.equal(code, parsed.ok ? 0 : 1);
  if (Deno.env.get("XDBG_TEST_SHOW")) {
    console.log(JSON.stringify(parsed.findings.filter(({ status }) => status !== "ok"), null, 1));
  }
  const cause = parsed.findings.find(({ status }) => status === "failed");
  const warnings = parsed.findings.filter(({ status }) => status === "warning");
  return { ...parsed, cause, warnings, text };
}

export function assertPasses({ ok, proven, warnings, text }, { requests = true } = {}) {
  assert.deepEqual([ok, proven, warnings], [true, { commands: true, requests }, []], text);
}

function merge(into, from) {
  if (Array.isArray(from)) return [...into ?? [], ...from];
  if (typeof from !== "object") return from;
  const merged = Object.entries(from).map(([key, value]) => [key, merge(into?.[key], value)]);
  return { ...into, ...Object.fromEntries(merged) };
}

function edited(text, { file, remove = [], add = [] }) {
  if (remove.length === 0) {
    return /\.ya?ml$/.test(file)
      ? stringify(merge(parse(text), parse(add.join("\n"))))
      : `${text}\n${add.join("\n")}\n`;
  }
  const lines = text.split("\n");
  const isBlockAt = (at) => remove.every((line, index) => lines[at + index]?.trim() === line);
  const block = lines.findIndex((_, at) => isBlockAt(at));
  if (remove.length > 1 && block >= 0) {
    return lines.toSpliced(block, remove.length, ...add).join("\n");
  }
  const first = lines.findIndex((line) => line.trim() === remove[0]);
  assert.ok(first >= 0, `${file} has no line ${remove[0]}`);
  const indent = /^\s*/.exec(lines[first])[0];
  return lines.flatMap((line, index) =>
    index === first ? add.map((one) => indent + one) : remove.includes(line.trim()) ? [] : line
  ).join("\n").replace(/^( *)ports:\n(?!\1 *-)/m, "");
}

/** Does what a fix says, to the letter. Every step must be one that needs no judgement. */
export async function applyFix({ fix, message }, root, env = {}) {
  assert.ok(fix.length > 0, message);
  for (const step of fix) {
    assert.ok(step.file || step.command, `not exact: ${step.text}`);
    if (step.command) await output(["sh", "-c", step.command], { cwd: root, env });
    else {
      const path = resolve(root, step.file);
      await Deno.mkdir(dirname(path), { recursive: true });
      await Deno.writeTextFile(path, edited(await Deno.readTextFile(path).catch(() => ""), step));
    }
  }
}
