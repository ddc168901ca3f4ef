const PAGE_LENGTH = 32 * 1024;
const PAGE_BYTES = PAGE_LENGTH * Float64Array.BYTES_PER_ELEMENT;

/** A stack of numbers that keeps two pages in memory, and the rest in a temporary file. */
export class DiskStack implements Disposable {
  readonly #top = new Float64Array(2 * PAGE_LENGTH);
  readonly #lowerPage = new Uint8Array(this.#top.buffer, 0, PAGE_BYTES);
  #length = 0;
  #pagesOnDisk = 0;
  #disk?: { path: string; file: Deno.FsFile };

  get isEmpty(): boolean {
    return this.#length === 0 && this.#pagesOnDisk === 0;
  }

  push(value: number): void {
    if (this.#length === this.#top.length) {
      const file = this.#fileAt(this.#pagesOnDisk++);
      for (let at = 0; at < PAGE_BYTES;) at += file.writeSync(this.#lowerPage.subarray(at));
      this.#top.copyWithin(0, PAGE_LENGTH);
      this.#length = PAGE_LENGTH;
    }
    this.#top[this.#length++] = value;
  }

  pop(): number {
    if (this.#length === 0 && this.#pagesOnDisk > 0) {
      const file = this.#fileAt(--this.#pagesOnDisk);
      for (let at = 0; at < PAGE_BYTES;) {
        at += file.readSync(this.#lowerPage.subarray(at)) ?? PAGE_BYTES;
      }
      this.#length = PAGE_LENGTH;
    }
    const value = this.#top[--this.#length];
    if (value === undefined) throw new RangeError("The stack is empty");
    return value;
  }

  [Symbol.dispose](): void {
    if (!this.#disk) return;
    this.#disk.file.close();
    Deno.removeSync(this.#disk.path);
  }

  #fileAt(page: number): Deno.FsFile {
    if (!this.#disk) {
      const path = Deno.makeTempFileSync({ prefix: "xdbg-" });
      this.#disk = { path, file: Deno.openSync(path, { read: true, write: true }) };
    }
    this.#disk.file.seekSync(page * PAGE_BYTES, Deno.SeekMode.Start);
    return this.#disk.file;
  }
}
