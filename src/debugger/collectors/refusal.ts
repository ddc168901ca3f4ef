import { type Bytes, toText } from "../../bytes.ts";
import { FRAMEWORKS } from "../../frameworks/all.ts";
import { Snippet } from "../../php/snippet.ts";
import REFUSALS_PHP from "../../php/snippets/refusals.php" with { type: "text" };
import type { AccessRefusal, AskedFunction } from "../api.ts";
import type { SessionContext } from "../session/context.ts";

const REFUSALS = new Snippet("XdbgRefusals", REFUSALS_PHP);
const READERS = new Map(FRAMEWORKS.flatMap(({ refusals = {} }) => Object.entries(refusals)));

interface FunctionReading {
  readonly name: Bytes;
  readonly file: Bytes;
  readonly line: number;
  readonly endLine: number;
}

interface RefusalReading extends Omit<AccessRefusal, "callback" | "others" | "action"> {
  readonly callback?: FunctionReading;
  readonly others?: readonly FunctionReading[];
  readonly action?: FunctionReading;
}

/** If the running function is one in which a framework refuses access, says whom it had asked. */
export async function readRefusal(
  running: string,
  { engine, files }: SessionContext,
): Promise<AccessRefusal | undefined> {
  const reader = READERS.get(running.replace("->", "::"));
  const reading = reader && await engine.call<RefusalReading>(REFUSALS.call(reader));
  if (!reading || !(reading.callback || reading.subject || reading.action || reading.rule)) {
    return undefined;
  }
  return {
    ...reading,
    subject: toText(reading.subject ?? ""),
    rule: toText(reading.rule ?? ""),
    link: toText(reading.link ?? ""),
    callback: reading.callback && await functionOf(reading.callback, files),
    others: await Promise.all((reading.others ?? []).map((other) => functionOf(other, files))),
    action: reading.action && await functionOf(reading.action, files),
  };
}

async function functionOf(
  { name, file, line, endLine }: FunctionReading,
  files: SessionContext["files"],
): Promise<AskedFunction> {
  const place = files.placeOf(toText(file), line);
  const source = place.isProject && await files.source(place.path);
  return {
    name: toText(name).replace(/.*\{closure.*/s, "{closure}").replace(/\0.*(?=::)/s, ""),
    place,
    source: source ? source.range(line, endLine) : [],
  };
}
