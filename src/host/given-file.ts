import { resolve } from "node:path";
import { Failure, messageOf } from "../failure.ts";
import { expandHome } from "./files.ts";

const MAX_FILE_BYTES = 256 * 1024 * 1024;

export interface GivenFileOptions {
  /** What the file is for, as an error names it. */
  readonly role: string;
  /** The folder that a relative path starts from. */
  readonly from: string;
  readonly nextStep: string;
}

/** Reads a host file that the user named for a request. */
export async function readGivenFile(
  path: string,
  { role, from, nextStep }: GivenFileOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const absolute = resolve(from, expandHome(path, Deno.env.toObject()));
  try {
    const { isFile, size } = await Deno.stat(absolute);
    if (!isFile) throw new Failure("it is not a file");
    if (size > MAX_FILE_BYTES) throw new Failure("it is over 256 MiB");
    return await Deno.readFile(absolute);
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound
      ? "there is no such file"
      : messageOf(error);
    throw new Failure(`Cannot read ${role} ${absolute}: ${cause}. ${nextStep}`);
  }
}
