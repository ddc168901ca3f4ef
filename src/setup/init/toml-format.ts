import { parse, stringify, TomlError } from "smol-toml";
import { Failure } from "../../failure.ts";
import { type ConfigFormat, lineEndOf } from "./config-format.ts";

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'[^'\n]*'`;
const VALUE = String.raw`${STRING}|\[(?:${STRING}|#[^\n]*\n|[^\]"'#])*\]`;

/** No TOML library keeps comments, so the text is edited, and the caller reads the result back. */
export const TOML_FORMAT: ConfigFormat = {
  read(text) {
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new Failure(`line ${error.line}: ${error.message.split("\n")[0]}`);
    }
  },
  set(text, section, name, keys) {
    const end = lineEndOf(text);
    const lines = (table: object): string => stringify(table).trim().replaceAll("\n", end);
    const header = new RegExp(
      String.raw`^[ \t]*\[\s*["']?${section}["']?\s*\.\s*["']?${name}["']?\s*\].*`,
      "m",
    ).exec(text);
    if (!header) {
      const gap = text.trim() === "" ? "" : text.endsWith("\n") ? end : end + end;
      return `${text}${gap}[${section}.${name}]${end}${lines(keys)}${end}`;
    }
    const start = header.index + header[0].length;
    const length = text.slice(start).search(/^[ \t]*\[|$(?![^])/m);
    let body = text.slice(start, start + length);
    for (const [key, value] of Object.entries(keys)) {
      const assignment = new RegExp(String.raw`(?<=^[ \t]*)${key}\s*=\s*(?:${VALUE})`, "m");
      const line = lines({ [key]: value });
      body = assignment.test(body) ? body.replace(assignment, () => line) : end + line + body;
    }
    return text.slice(0, start) + body + text.slice(start + length);
  },
};
