import { type Bytes, toText } from "../../bytes.ts";
import { FRAMEWORKS } from "../../frameworks/all.ts";
import { Snippet } from "../../php/snippet.ts";
import REFUSALS_PHP from "../../php/snippets/refusals.php" with { type: "text" };
import type { AccessRefusal } from "../api.ts";
import type { SessionContext } from "../session/context.ts";

const REFUSALS = new Snippet("XdbgRefusals", REFUSALS_PHP);
const READERS = new Map(FRAMEWORKS.flatMap(({ refusals = {} }) => Object.entries(refusals)));

interface RefusalReading extends Omit<AccessRefusal, "callback"> {
  readonly callback?: { name: Bytes; file: Bytes; line: number; endLine: number };
}

/** If the running function is one in which a framework refuses access, says whom it had asked. */
export async function readRefusal(
  running: string,
  { engine, files }: SessionContext,
): Promise<AccessRefusal | undefined> {
  const reader = READERS.get(running.replace("->", "::"));
  const reading = reader && await engine.call<RefusalReading>(REFUSALS.call(reader));
  if (!reading || !(reading.callback || reading.subject)) return undefined;
  const refusal = { ...reading, subject: toText(reading.subject ?? ""), callback: undefined };
  if (!reading.callback) return refusal;
  const { name, file, line, endLine } = reading.callback;
  const place = files.placeOf(toText(file), line);
  const source = place.isProject && await files.source(place.path);
  return {
    ...refusal,
    callback: {
      name: toText(name).replace(/.*\{closure.*/s, "{closure}").replace(/\0.*(?=::)/s, ""),
      place,
      source: source ? source.range(line, endLine) : [],
    },
  };
}
