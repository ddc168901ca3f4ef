/**
 * For every way of starting xdbg; V8 takes it only on the command line. Left to itself, V8 lets a
 * busy server's heap grow to several times what is live.
 */
export const HEAP_FLAG = "--v8-flags=--max-semi-space-size=2,--heap-growing-percent=20";
