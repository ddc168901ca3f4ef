import { dirname, join } from "node:path";
import { parseFlags } from "../../src/cli/flags.ts";
import { openWorkspace, SETTING_FLAGS } from "../../src/cli/setting-flags.ts";
import type { Workspace } from "../../src/project/workspace.ts";

export interface OpenOptions {
  cwd?: string;
  env?: Record<string, string>;
  roots?: () => Promise<string[]>;
}

/** A project in a temporary folder, with a home of its own and nothing on its PATH. */
export class Layout {
  readonly top = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "xdbg-layout-" }));
  readonly root: string;
  env: Record<string, string> = { HOME: this.top, PATH: join(this.top, "bin") };

  constructor(files: Record<string, string | Uint8Array> = {}, name = "shop") {
    this.root = join(this.top, name);
    Deno.mkdirSync(this.root);
    this.write(files);
  }

  path(name: string): string {
    return join(this.root, name);
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      Deno.mkdirSync(dirname(this.path(name)), { recursive: true });
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      Deno.writeFileSync(this.path(name), bytes, { mode: name.includes("bin/") ? 0o755 : 0o644 });
    }
  }

  read(name: string): string {
    return Deno.readTextFileSync(this.path(name));
  }

  open(argv: string[] = [], { cwd = ".", env, roots }: OpenOptions = {}): Workspace {
    const surroundings = { cwd: this.path(cwd), env: { ...this.env, ...env } };
    return openWorkspace(parseFlags(argv, SETTING_FLAGS), roots, surroundings);
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.top, { recursive: true });
  }
}

/** One setting as `describe` gives it: `value <- source`. */
export function described(workspace: Workspace, name: string): string {
  return workspace.describe().filter((line) => line.name === name)
    .map(({ value, source }) => `${value} <- ${source}`).join("\n");
}
