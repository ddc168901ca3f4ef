// @ts-types="@modelcontextprotocol/sdk/client/index"
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
// @ts-types="@modelcontextprotocol/sdk/client/stdio"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { XDBG } from "../support/xdbg.ts";
import { eventually } from "../support/network.ts";

export const SUPERVISE = [...XDBG, "supervise"];
/** Restarts happen only when a test asks for one, by `Project.touch`. */
export const ON_DEMAND = ["--restart-every", "0", "--watch", "src/**/*.php"];
const ENV = { XDEBUG_MODE: "off", PHP_BINARY: "" };

/** A killed orphan stays a zombie where nothing reaps it. */
export function isRunning(pid) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", `${pid}`] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

/** A temporary folder with the PHP server in it. */
export class Project {
  root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "xdbg supervise [x] " }));

  constructor() {
    cpSync(new URL("fixture", import.meta.url), this.root, { recursive: true });
    Deno.mkdirSync(`${this.root}/src/Tool`, { recursive: true });
  }

  write(name, text = "") {
    Deno.writeTextFileSync(`${this.root}/${name}`, text);
  }

  remove(name) {
    Deno.removeSync(`${this.root}/${name}`, { recursive: true });
  }

  touch() {
    this.write("src/Tool/Echo.php");
  }

  /** Every message that any server has read, and every event in a server's life. */
  journal() {
    const path = `${this.root}/journal.jsonl`;
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  calls(tool) {
    return this.journal().filter(({ params }) => params?.name === tool);
  }

  starts() {
    return this.journal().filter(({ event }) => event === "start").length;
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.root, { recursive: true });
  }
}

/** The SDK's client, connected to whatever `argv` starts. */
export async function connect(project, [command, ...args], env = {}) {
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: project.root,
    env: { ...Deno.env.toObject(), ...ENV, ...env },
    stderr: "pipe",
  });
  const client = new Client({ name: "tester", version: "1" }, { capabilities: { roots: {} } });
  const closed = new Promise((resolve) => client.onclose = resolve);
  const session = {
    client,
    log: "",
    /** What the SDK could not place: a line that is not JSON-RPC, or a reply to nothing. */
    errors: [],
    notifications: [],
    call: async (name, value?, options?) =>
      (await client.callTool({ name, arguments: { value } }, undefined, options)).structuredContent,
    restart: () => restart(project, session),
    // The SDK's own `close` leaves a timer behind, which the leak sanitizer reports.
    async [Symbol.asyncDispose]() {
      if (transport.pid) Deno.kill(transport.pid, "SIGTERM");
      await closed;
    },
  };
  transport.stderr.on("data", (chunk) => session.log += chunk);
  client.onerror = (error) => session.errors.push(error);
  client.fallbackNotificationHandler = ({ method }) => void session.notifications.push(method);
  await client.connect(transport);
  return session;
}

export function supervise(project, flags = []) {
  return connect(project, [...SUPERVISE, ...ON_DEMAND, ...flags]);
}

export function restartsIn({ log }) {
  return log.match(/supervise: restarted /g)?.length ?? 0;
}

async function restart(project, session) {
  const before = restartsIn(session);
  project.touch();
  await eventually(() => restartsIn(session) > before);
}

/** A client that sends and sees exact lines, for what the SDK would hide or refuse to send. */
export class Wire {
  lines = [];
  log = "";

  constructor(project, args, env = {}) {
    const [command, ...rest] = [...SUPERVISE, ...args];
    this.project = project;
    this.process = spawn(command, rest, {
      cwd: project.root,
      env: { ...Deno.env.toObject(), ...ENV, ...env },
    });
    this.exitCode = once(this.process, "close").then(([code]) => code);
    this.process.stdin.on("error", () => {});
    this.process.stderr.on("data", (chunk) => this.log += chunk);
    createInterface(this.process.stdout).on("line", (line) => this.lines.push(line));
  }

  static async initialized(project, flags = []) {
    const wire = new Wire(project, [...ON_DEMAND, ...flags]);
    wire.greet();
    await wire.reply("hello");
    await eventually(() => project.journal().some(({ method }) => method === "tools/list"));
    return wire;
  }

  greet() {
    const params = { protocolVersion: "2025-03-26", clientInfo: { name: "wire" } };
    this.send({ id: "hello", method: "initialize", params });
    this.send({ method: "notifications/initialized" });
  }

  sendLine(line) {
    this.process.stdin.write(`${line}\n`);
  }

  send(fields) {
    this.sendLine(JSON.stringify({ jsonrpc: "2.0", ...fields }));
  }

  call(id, name, value?) {
    this.send({ id, method: "tools/call", params: { name, arguments: { value } } });
  }

  messages() {
    return this.lines.map((line) => JSON.parse(line));
  }

  reply(id) {
    return eventually(
      () => this.messages().find((each) => each.id === id && !each.method),
      `reply ${id}`,
    );
  }

  async ask(id, name, value?) {
    this.call(id, name, value);
    const { result, error } = await this.reply(id);
    return result?.structuredContent ?? error;
  }

  logged(pattern) {
    return eventually(() => pattern.test(this.log), `${pattern} in the log`);
  }

  restart() {
    return restart(this.project, this);
  }

  async [Symbol.asyncDispose]() {
    this.process.kill("SIGTERM");
    await this.exitCode;
    this.process.stdin.destroy();
  }
}
