import { Buffer } from "node:buffer";
import { Disconnected, type Socket } from "../../dbgp/connection.ts";
import { EXPIRED, within } from "../../deadline.ts";

const WAIT = { timeoutMs: 5000 };
const MAX_BYTES = 64;

export function socketOf(conn: Deno.Conn): Socket {
  return {
    read: conn.read.bind(conn),
    write: conn.write.bind(conn),
    close: () => conn[Symbol.dispose](),
  };
}

/** Reads how a peer begins, and gives a socket that still has those bytes to read. */
export async function peek(conn: Deno.Conn): Promise<{ first: string; socket: Socket }> {
  const buffer = Buffer.alloc(MAX_BYTES);
  const count = await within(conn.read(buffer).catch(() => null), WAIT);
  if (count === EXPIRED || count === null) throw new Disconnected("the peer never sent init");
  let isUnread = true;
  const read = (into: Uint8Array): Promise<number | null> => {
    if (!isUnread) return conn.read(into);
    isUnread = false;
    return Promise.resolve(buffer.copy(into, 0, 0, count));
  };
  return { first: buffer.toString("latin1", 0, count), socket: { ...socketOf(conn), read } };
}
