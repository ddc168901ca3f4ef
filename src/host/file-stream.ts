import { Failure, messageOf } from "../failure.ts";
import { drain } from "./process.ts";
import { ProcessTree } from "./process-tree.ts";

interface ChunkSource {
  /** The next bytes, or nothing at the end. */
  read(): Promise<Uint8Array | undefined>;
  close(): Promise<void>;
}

export function streamLocalFile(path: string, signal?: AbortSignal): ReadableStream<Uint8Array> {
  return streamOf(path, signal, () => {
    const reader = Deno.openSync(path).readable.getReader();
    return {
      read: async () => (await reader.read()).value,
      close: () => reader.cancel().catch(() => {}),
    };
  });
}

/** The output of a command that prints the file `path`. */
export function streamOutput(
  argv: readonly string[],
  { cwd, path, signal }: { cwd: string; path: string; signal?: AbortSignal },
): ReadableStream<Uint8Array> {
  return streamOf(path, signal, () => {
    const tree = new ProcessTree(argv, { cwd });
    const stdout = tree.child.stdout.getReader();
    const stderr = drain(tree.child.stderr);
    return {
      async read(): Promise<Uint8Array | undefined> {
        const { value } = await stdout.read();
        if (value) return value;
        const { code } = await tree.status;
        if (code === 0) return undefined;
        await stderr.done;
        throw new Error(stderr.capture.text().trim().slice(-500) || `exit code ${code}`);
      },
      async close(): Promise<void> {
        await Promise.allSettled([stdout.cancel(), stderr.cancel(), tree.end()]);
      },
    };
  });
}

/** Opens the source at the first read, reads it only on demand, and closes it however that ends. */
function streamOf(
  path: string,
  signal: AbortSignal | undefined,
  open: () => ChunkSource,
): ReadableStream<Uint8Array> {
  let source: ChunkSource | undefined;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> | undefined => {
    signal?.removeEventListener("abort", close);
    return closing ??= source?.close();
  };
  return new ReadableStream({
    async pull(controller): Promise<void> {
      try {
        signal?.throwIfAborted();
        if (!source) {
          source = open();
          signal?.addEventListener("abort", close);
        }
        const chunk = await source.read();
        signal?.throwIfAborted();
        if (chunk) return controller.enqueue(chunk);
        await close();
        controller.close();
      } catch (error) {
        await close();
        const cause = signal?.aborted
          ? "the call was cancelled. Call again."
          : `${messageOf(error).replace(/\.$/, "")}. Check that it exists where PHP runs.`;
        throw new Failure(`Cannot read ${path}: ${cause}`);
      }
    },
    cancel: close,
  }, { highWaterMark: 0 });
}
