import type { Subcommand } from "./flags.ts";

export const SUBCOMMANDS: readonly Subcommand[] = [];
