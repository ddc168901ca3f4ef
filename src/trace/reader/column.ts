const PAGE_BITS = 14;
const PAGE_LENGTH = 1 << PAGE_BITS;

/** A list of 32-bit numbers that grows by pages, so that growing never copies or doubles it. */
export class Column {
  readonly #pages: Uint32Array[] = [];
  #length = 0;

  get length(): number {
    return this.#length;
  }

  push(value: number): void {
    if (this.#length % PAGE_LENGTH === 0) this.#pages.push(new Uint32Array(PAGE_LENGTH));
    this.set(this.#length++, value);
  }

  get(index: number): number {
    return this.#pages[index >>> PAGE_BITS]?.[index % PAGE_LENGTH] ?? 0;
  }

  set(index: number, value: number): void {
    const page = this.#pages[index >>> PAGE_BITS];
    if (page) page[index % PAGE_LENGTH] = value;
  }

  /** The first index from `from` whose number has a 1 in `flags`, or else `to`. */
  nextFlagged(flags: Uint8Array, from: number, to: number): number {
    for (let index = from; index < to;) {
      const page = this.#pages[index >>> PAGE_BITS] ?? [];
      const end = Math.min(to, index + PAGE_LENGTH - index % PAGE_LENGTH);
      for (; index < end; index++) if (flags[page[index % PAGE_LENGTH] ?? 0] === 1) return index;
    }
    return to;
  }

  /** In an ascending column, the index of the last number that is at most `value`, or -1. */
  lastAtMost(value: number): number {
    let [low, high] = [0, this.#length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.get(middle) <= value) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }
}
