import { dirname } from "node:path";
import { Failure } from "../failure.ts";
import { statOf } from "./files.ts";
import { socketInodes } from "./port-holder.ts";

const MAX_PATH_BYTES = Deno.build.os === "linux" ? 107 : 103;

/** Gives `undefined` when another program listens there. Closing the listener removes the file. */
export async function listenOnSocket(path: string): Promise<Deno.UnixListener | undefined> {
  if (new TextEncoder().encode(path).length > MAX_PATH_BYTES) {
    throw new Failure(
      `Cannot listen on ${path}: a socket's path may have ${MAX_PATH_BYTES} bytes. Give --dbg-host a shorter one.`,
    );
  }
  const present = statOf(path);
  if (present && !present.isSocket) {
    throw new Failure(
      `Cannot listen on ${path}: a file that is no socket lies there. Give --dbg-host another path.`,
    );
  }
  if (present) {
    if (await isListenedOn(path)) return undefined;
    await Deno.remove(path);
  }
  await Deno.mkdir(dirname(path), { recursive: true });
  const listener = Deno.listen({ transport: "unix", path });
  // The web server's PHP is another user. The folder's permissions say who may connect.
  Deno.chmodSync(path, 0o666);
  return listener;
}

/** A connection shows in an IDE as a broken session, so the kernel's list is asked first. */
async function isListenedOn(path: string): Promise<boolean> {
  if ((await socketInodes(path)).length > 0) return true;
  try {
    (await Deno.connect({ transport: "unix", path })).close();
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.ConnectionRefused);
  }
}
