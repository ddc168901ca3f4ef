import type { Layout } from "../project/layout.ts";

/** What xdbg knows of one framework. Everything works without it, and better with it. */
export interface Framework {
  readonly name: string;
  /** Which files under the project's root are the framework's own. */
  readonly layouts?: readonly Layout[];
}
