import { Buffer } from "node:buffer";
import { Failure } from "../failure.ts";
import type { Bytes } from "../bytes.ts";

export const MAX_PACKET_BYTES = 64 * 1024 * 1024;

/** Cuts the engine's stream of `length NUL xml NUL` into packets, however it was split. */
export class PacketSplitter {
  /** May be lowered for a peer that has not yet proved to be an engine. */
  limit: number = MAX_PACKET_BYTES;
  #digits = "";
  #missing: number | undefined;
  #parts: Bytes[] = [];

  /** `chunk` is not kept, so the caller may reuse it. */
  push(chunk: Uint8Array): Bytes[] {
    const buffer = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    const packets: Bytes[] = [];
    let at = 0;
    while (at < buffer.length) {
      if (this.#missing === undefined) {
        this.#readLength(buffer.readUInt8(at++));
      } else if (this.#missing > 0) {
        const end = Math.min(buffer.length, at + this.#missing);
        this.#parts.push(buffer.toString("latin1", at, end));
        this.#missing -= end - at;
        at = end;
      } else {
        if (buffer[at++] !== 0) throw new Failure("a packet is longer than its stated length");
        packets.push(this.#parts.join(""));
        this.#parts = [];
        this.#missing = undefined;
      }
    }
    return packets;
  }

  #readLength(byte: number): void {
    if (byte === 0 && this.#digits !== "") {
      this.#missing = Number(this.#digits);
      this.#digits = "";
      return;
    }
    if (byte < 0x30 || byte > 0x39 || this.#digits.length >= 12) {
      throw new Failure("the peer sent something that is not DBGp");
    }
    this.#digits += String.fromCharCode(byte);
    if (Number(this.#digits) > this.limit) {
      throw new Failure(`a packet is larger than the limit of ${this.limit} bytes`);
    }
  }
}
