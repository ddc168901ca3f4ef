import { Failure } from "../failure.ts";
import { CookieJar } from "../host/cookie-jar.ts";
import type { Secrets } from "../host/secrets.ts";

const MAX_JARS = 100;

/** The cookie jars by name. They last as long as xdbg, and what enters them is masked in results. */
export class Jars {
  readonly #byName = new Map<string, Promise<CookieJar>>();
  readonly #secrets: Secrets;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  open(name: string): Promise<CookieJar> {
    let jar = this.#byName.get(name);
    if (jar) return jar;
    if (this.#byName.size >= MAX_JARS) {
      throw new Failure(`Cannot keep more than ${MAX_JARS} jars. Use the name of an earlier one.`);
    }
    jar = CookieJar.create((value) => this.#secrets.learnCookie(value));
    this.#byName.set(name, jar);
    return jar;
  }
}
