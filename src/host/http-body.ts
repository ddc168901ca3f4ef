import type { IncomingMessage } from "node:http";
import type { Transform } from "node:stream";
import { MIMEType } from "node:util";
import { messageOf } from "../failure.ts";
import type { Capture } from "./capture.ts";

interface Sink {
  write(chunk: Uint8Array): void | Promise<void>;
  /** Says what went wrong, if anything did. */
  end(): Promise<string | undefined> | undefined;
}

/** Reads the body to its end, decompressing it. Says what went wrong, if anything did. */
export async function readBody(
  response: IncomingMessage,
  body: Capture,
): Promise<string | undefined> {
  body.decoder = textDecoderFor(response.headers["content-type"]) ?? body.decoder;
  const encoding = response.headers["content-encoding"]?.trim().toLowerCase();
  let sink: Sink | undefined;
  let received = 0;
  for await (const chunk of chunksOf(response)) {
    sink ??= await sinkFor(encoding, chunk, body);
    received += chunk.length;
    await sink.write(chunk);
  }
  const undecodable = await sink?.end();
  if (response.complete) return undecodable;
  const promised = response.headers["content-length"];
  return `the response was cut off after ${received}${promised ? ` of ${promised}` : ""} bytes. ` +
    "PHP may have died, or a proxy gave up: see the server's log.";
}

/** A stream's own iterator throws away what it has buffered when the connection is cut. */
async function* chunksOf(response: IncomingMessage): AsyncGenerator<Uint8Array> {
  let wake = (): void => {};
  for (const event of ["readable", "end", "error", "close"]) response.on(event, () => wake());
  while (true) {
    const chunk: Uint8Array | null = response.read();
    if (chunk) yield chunk;
    else if (response.readableEnded || response.destroyed) return;
    else await new Promise<void>((resolve) => wake = resolve);
  }
}

async function sinkFor(
  encoding: string | undefined,
  first: Uint8Array,
  body: Capture,
): Promise<Sink> {
  const decoder = encoding && await decoderFor(encoding, first[0] ?? 0);
  if (!decoder) return { write: (chunk) => body.write(chunk), end: () => undefined };
  let problem: string | undefined;
  let wake = (): void => {};
  const closed = new Promise<void>((resolve) => decoder.on("close", resolve));
  decoder.on("data", (chunk: Uint8Array) => body.write(chunk));
  decoder.on("error", (error) => {
    problem = `the body is not valid ${encoding} (${messageOf(error)}). ` +
      "Send the request without Accept-Encoding.";
  });
  decoder.on("close", () => wake());
  return {
    // After a fault the rest is still read, so that the script is not cut short.
    write: (chunk) =>
      new Promise((resolve) => {
        wake = resolve;
        if (decoder.destroyed) resolve();
        else decoder.write(chunk, () => resolve());
      }),
    async end(): Promise<string | undefined> {
      if (!decoder.destroyed) decoder.end();
      await closed;
      return problem;
    },
  };
}

async function decoderFor(encoding: string, firstByte: number): Promise<Transform | undefined> {
  const zlib = await import("node:zlib");
  switch (encoding) {
    case "gzip":
    case "x-gzip":
      // A PHP warning printed ahead of the compressed output is best shown as it is.
      return firstByte === 0x1F ? zlib.createGunzip() : undefined;
    case "deflate":
      return (firstByte & 0x0F) === 8 ? zlib.createInflate() : zlib.createInflateRaw();
    case "br":
      return zlib.createBrotliDecompress();
    case "zstd":
      return zlib.createZstdDecompress();
    default:
      return undefined;
  }
}

/** `undefined` unless the header names a charset that browsers know. */
function textDecoderFor(contentType = ""): TextDecoder | undefined {
  try {
    const charset = new MIMEType(contentType).params.get("charset");
    return charset ? new TextDecoder(charset, { ignoreBOM: true }) : undefined;
  } catch {
    return undefined;
  }
}
