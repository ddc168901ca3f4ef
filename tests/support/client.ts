import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { XDBG } from "./xdbg.ts";

/** Starts xdbg and connects the SDK's client to it, as an agent's host would. */
export async function connect(args, { cwd = undefined, env = {}, command = XDBG } = {}) {
  const transport = new StdioClientTransport({
    command: command[0],
    args: [...command.slice(1), ...args],
    cwd,
    env: { ...Deno.env.toObject(), CLAUDE_PROJECT_DIR: "", ...env },
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => stderr += chunk);
  const client = new Client({ name: "xdbg-tests", version: "1" });
  const closed = new Promise((resolve) => client.onclose = resolve);
  await client.connect(transport);
  const { pid } = transport;
  const transcript = [];

  /** Gives `{ text, isError }`, whichever it is. */
  async function attempt(name, args = {}, options = undefined) {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    const { text } = result.content[0];
    transcript.push({ name, args, text });
    if (Deno.env.get("XDBG_TEST_SHOW")) console.log(`\n→ ${name} ${JSON.stringify(args)}\n${text}`);
    assert.ok(new TextEncoder().encode(text).length <= 8192, `${name} gave over 8 KB`);
    assert.doesNotMatch(text, /a bug in xdbg|xdbg failed/, stderr);
    return { text, isError: result.isError === true };
  }

  return {
    client,
    pid,
    closed,
    transcript,
    attempt,
    stderr: () => stderr,
    /** The text of a call that must succeed. */
    async call(name, args = {}) {
      const { text, isError } = await attempt(name, args);
      assert.ok(!isError, `${name} failed: ${text}`);
      return text;
    },
    /** The text of a call that must fail. */
    async fail(name, args = {}) {
      const { text, isError } = await attempt(name, args);
      assert.ok(isError, `${name} should have failed: ${text}`);
      return text;
    },
    // The client's own close() leaves a timer behind.
    async [Symbol.asyncDispose]() {
      if (transport.pid) Deno.kill(pid, "SIGTERM");
      await closed;
    },
  };
}

/**
 * Asserts that `text` holds each of the strings, and matches each of the patterns. `$name = value`
 * must begin a line, so that a line of source cannot stand in for a variable.
 */
export function has(text, ...expected) {
  for (const part of expected) {
    const start = /^\$\S+ = /.test(part) ? "\n" : "";
    const isThere = typeof part === "string" ? `\n${text}`.includes(start + part) : part.test(text);
    assert.ok(isThere, `expected ${part} in:\n${text}`);
  }
}

export function lacks(text, ...unwanted) {
  for (const part of unwanted) {
    const isThere = typeof part === "string" ? text.includes(part) : part.test(text);
    assert.ok(!isThere, `did not expect ${part} in:\n${text}`);
  }
}
