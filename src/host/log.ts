import { dirname } from "node:path";
import { messageOf } from "../failure.ts";
import { isPlainHeader, isToken } from "./header.ts";
import { MASK } from "./masks.ts";

export const LOG_LEVELS = ["error", "warn", "info", "debug"] as const;
export type LogLevel = typeof LOG_LEVELS[number];

export interface LogOptions {
  readonly level: LogLevel;
  readonly file?: string;
  readonly mask: (text: string) => string;
}

export interface CallEntry {
  readonly client: string;
  readonly tool: string;
  readonly arguments: unknown;
  readonly state: string;
  readonly ms: number;
}

/** Writes masked lines to stderr or a file. Never to stdout, and never throws. */
export class Log {
  readonly isDebug: boolean;
  readonly #options: LogOptions;
  /** Unset once the file has failed or is closed. */
  #path: string | undefined;
  #file: Deno.FsFile | undefined;

  constructor(options: LogOptions) {
    this.#options = options;
    this.#path = options.file;
    this.isDebug = options.level === "debug";
  }

  error(text: string): void {
    this.#message("error", text);
  }

  warn(text: string): void {
    this.#message("warn", text);
  }

  info(text: string): void {
    this.#message("info", text);
  }

  debug(text: string): void {
    this.#message("debug", text);
  }

  /** Records a tool call in the file, whatever the level. */
  call(entry: CallEntry): void {
    if (!this.#path) return;
    try {
      this.#record(maskValue(entry, this.#options.mask));
    } catch (error) {
      this.warn(`Cannot log a call's arguments: ${messageOf(error)}.`);
    }
  }

  close(): void {
    this.#file?.[Symbol.dispose]();
    this.#file = this.#path = undefined;
  }

  #message(level: LogLevel, text: string): void {
    if (LOG_LEVELS.indexOf(level) > LOG_LEVELS.indexOf(this.#options.level)) return;
    const message = this.#options.mask(text);
    if (!this.#record({ level, message }) || level === "error") toStderr(level, message);
  }

  /** False when there is no file to write to. */
  #record(fields: unknown): boolean {
    const path = this.#path;
    if (!path) return false;
    const line = JSON.stringify(Object.assign({ time: new Date().toISOString() }, fields));
    try {
      writeLine(this.#file ??= openPrivate(path), line);
      return true;
    } catch (error) {
      this.close();
      toStderr("warn", `Cannot write the log ${path}: ${messageOf(error)}. Check --log-file.`);
      return false;
    }
  }
}

function openPrivate(path: string): Deno.FsFile {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const file = Deno.openSync(path, { append: true, create: true, mode: 0o600 });
  try {
    if (Deno.build.os !== "windows" && Deno.lstatSync(path).isFile) Deno.chmodSync(path, 0o600);
  } catch {
    // The file is another user's, who chose its mode.
  }
  return file;
}

function toStderr(level: LogLevel, message: string): void {
  try {
    writeLine(Deno.stderr, `xdbg ${level}: ${message}`);
  } catch {
    // The client has closed stderr, and there is nowhere else to say so.
  }
}

function writeLine(writer: { writeSync(bytes: Uint8Array): number }, line: string): void {
  let rest = new TextEncoder().encode(`${line}\n`);
  while (rest.length > 0) rest = rest.subarray(writer.writeSync(rest));
}

/** Masks each string before JSON changes its spelling. */
function maskValue(value: unknown, mask: (text: string) => string): unknown {
  if (typeof value === "string") return mask(value).replace(/(?<=:\/\/)[^\s/?#]+(?=@)/g, MASK);
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      mask(key),
      maskValue(key === "headers" || key === "form" ? hideHeaderValues(item) : item, mask),
    ]),
  );
}

/** Arguments are logged even when they were refused, so `headers` may have any shape. */
function hideHeaderValues(headers: unknown): unknown {
  if (Array.isArray(headers)) return headers.map(hideHeaderValues);
  if (typeof headers === "object" && headers !== null) {
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) =>
        isToken(name) ? [name, isPlainHeader(name) ? value : MASK] : [MASK, MASK]
      ),
    );
  }
  const [, name = ""] = /^([^:]*):.*$/.exec(String(headers)) ?? [];
  if (!isToken(name.trim())) return MASK;
  return isPlainHeader(name) ? headers : `${name}: ${MASK}`;
}
