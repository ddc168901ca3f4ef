import { Buffer } from "node:buffer";
import { messageOf } from "../failure.ts";
import { readGivenFile } from "../host/given-file.ts";
import type { FormField } from "../host/http-form.ts";
import { type Arguments, UsageFailure } from "./flags.ts";

/** Reads the file that a flag names, from the shell's folder. A dash is standard input. */
export async function readFlagFile(flag: string, path: string): Promise<Uint8Array<ArrayBuffer>> {
  if (path === "-") return await new Response(Deno.stdin.readable).bytes();
  const options = { role: `the file of ${flag},`, from: Deno.cwd(), nextStep: "Check its path." };
  return await readGivenFile(path, options).catch((error) => {
    throw new UsageFailure(messageOf(error));
  });
}

/** The body that `-d`, its relatives and `--json` give, in the order that they were written. */
export async function dataOf({ ordered }: Arguments): Promise<Uint8Array | undefined> {
  const pieces: Uint8Array[] = [];
  for (const [flag, value] of ordered) {
    if (!/^(data|json)/.test(flag)) continue;
    if (pieces.length > 0 && flag !== "json") pieces.push(Buffer.from("&"));
    if (flag === "data-urlencode") pieces.push(Buffer.from(await urlEncoded(value)));
    else if (flag === "data-raw" || !value.startsWith("@")) pieces.push(Buffer.from(value));
    else pieces.push(await readFlagFile(`--${flag}`, value.slice(1)));
  }
  return pieces.length > 0 ? Buffer.concat(pieces) : undefined;
}

/** Takes curl's forms: `text`, `=text`, `name=text`, `@file` and `name@file`. */
async function urlEncoded(given: string): Promise<string> {
  const [, name = "", sign, rest = given] = /^([^=]*)(=)(.*)$/s.exec(given) ??
    /^([^@]*)(@)(.*)$/s.exec(given) ?? [];
  const bytes = sign === "@" ? await readFlagFile("--data-urlencode", rest) : Buffer.from(rest);
  const encoded = Buffer.from(bytes).toString("latin1").replace(
    /[^\w.~-]/g,
    (byte) => byte === " " ? "+" : `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`,
  );
  return name ? `${name}=${encoded}` : encoded;
}

/** The fields that `-F` and `--form-string` give. */
export async function fieldsOf({ ordered }: Arguments): Promise<FormField[]> {
  const fields: FormField[] = [];
  for (const [flag, given] of ordered) {
    if (flag !== "form" && flag !== "form-string") continue;
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
    if (name === undefined) {
      throw new UsageFailure(`--${flag} takes NAME=TEXT, as in -F title=Hello or -F logo=@a.png.`);
    }
    fields.push([name, flag === "form" ? await fieldValue(value) : value]);
  }
  return fields;
}

/** A value or a path may be in double quotes, and `;type=` and `;filename=` may follow it. */
async function fieldValue(given: string): Promise<FormField[1]> {
  const [, sign, quoted, plain = "", options = ""] =
    /^([@<]?)(?:"((?:[^"\\]|\\.)*)"|(.*?))((?:;\s*(?:type|filename)=.*)?)$/s.exec(given) ?? [];
  const text = quoted?.replace(/\\(["\\])/g, "$1") ?? plain;
  if (!sign) return text;
  const bytes = await readFlagFile("-F", text);
  if (sign === "<") return new TextDecoder().decode(bytes);
  const option = (name: string): string | undefined =>
    new RegExp(`;\\s*${name}=(?:"([^"]*)"|([^;]*))`).exec(options)?.slice(1).join("");
  return { bytes, path: text, fileName: option("filename"), type: option("type") };
}
