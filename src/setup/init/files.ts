import { dirname } from "node:path";
import { Failure, messageOf } from "../../failure.ts";

/** The file's text with any byte-order mark; empty when there is no such file. */
export async function readConfigText(path: string): Promise<string> {
  try {
    const bytes = await Deno.readFile(path);
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return "";
    const cause = error instanceof TypeError ? "it is not UTF-8" : messageOf(error);
    throw new Failure(`Cannot read ${path}: ${cause}. Mend that and run xdbg init again.`);
  }
}

/** A reader sees the old text or the new, never a part. The file keeps its permissions. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    await Deno.mkdir(dirname(path), { recursive: true });
    const mode = (await Deno.stat(path).catch(() => undefined))?.mode ?? undefined;
    await Deno.writeTextFile(draft, text, { createNew: true, mode });
    await Deno.rename(draft, path);
  } catch (error) {
    await Deno.remove(draft).catch(() => {});
    throw new Failure(
      `Cannot write ${path}: ${
        messageOf(error)
      }. It is unchanged; mend that and run xdbg init again.`,
    );
  }
}
