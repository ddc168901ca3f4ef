import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { runProcess } from "../../src/host/process.ts";
import { findProgram } from "../../src/host/shell.ts";

export const which = (name) => findProgram(name, Deno.cwd(), Deno.env.toObject());

/** A temporary folder to run shell lines in. Its name needs quoting. */
export class Sandbox {
  root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "xdbg it's " }));

  path(...names) {
    return join(this.root, ...names);
  }

  folder(name) {
    Deno.mkdirSync(this.path(name), { recursive: true });
    return this.path(name);
  }

  list(name) {
    return [...Deno.readDirSync(this.path(name))].map(({ name }) => name).sort();
  }

  /** Writes an executable file, and gives its path. */
  write(name, text) {
    this.folder(dirname(name));
    Deno.writeTextFileSync(this.path(name), text, { mode: 0o755 });
    return this.path(name);
  }

  /** A folder for PATH that holds only those of the named programs that this machine has. */
  programs(names) {
    const folder = this.folder("programs");
    for (const name of names.split(" ").filter(which)) {
      Deno.symlinkSync(which(name), join(folder, name));
    }
    return folder;
  }

  /** Gives `{ code, stdout, stderr }`, whatever the code. */
  attempt(argv, { cwd = this.root, env = {} } = {}) {
    const words = typeof argv === "string" ? ["/bin/sh", "-c", argv] : argv;
    return runProcess(words, { cwd, env, timeoutMs: 600_000 });
  }

  /** The stdout of a command that must succeed. */
  async run(argv, options = {}) {
    const { code, stdout, stderr } = await this.attempt(argv, options);
    assert.equal(code, 0, `${argv}\n${stdout}${stderr}`);
    return stdout;
  }

  /** The stderr of a command that must fail. */
  async fail(argv, options = {}) {
    const { code, stdout, stderr } = await this.attempt(argv, options);
    assert.equal(code, 1, `${argv}\n${stdout}${stderr}`);
    return stderr;
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.root, { recursive: true });
  }
}

/** Serves a folder on loopback, and keeps the paths that were asked for. */
export function serveFolder(folder) {
  const asked = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { pathname } = new URL(request.url);
    asked.push(pathname);
    return Deno.readFile(join(folder, pathname))
      .then((bytes) => new Response(bytes), () => new Response(null, { status: 404 }));
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  return { url, asked, [Symbol.asyncDispose]: () => server.shutdown() };
}
