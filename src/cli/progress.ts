const CLEAR_LINE = "\r\x1b[K";
const TICK_MS = 1000;

/** Gives a function that rewrites one line of a terminal, and does nothing elsewhere. */
export function statusLineOn(stream: typeof Deno.stderr): ((text: string) => void) | undefined {
  if (!stream.isTerminal() || Deno.env.get("TERM") === "dumb") return undefined;
  return (text) => stream.writeSync(new TextEncoder().encode(CLEAR_LINE + text));
}

/** While `work` takes longer than a second, a terminal shows what `describe` says, and the time. */
export async function withProgress<T>(work: Promise<T>, describe: () => string): Promise<T> {
  const show = statusLineOn(Deno.stderr);
  if (!show) return await work;
  let seconds = 0;
  const timer = setInterval(
    () => show(`… ${describe()}, ${++seconds} s (Ctrl-C ends it)`),
    TICK_MS,
  );
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (seconds > 0) show("");
  }
}
