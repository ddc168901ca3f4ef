import type { Project, Settings } from "../project/workspace.ts";
import { Remedy } from "./remedy.ts";
import type { Setup } from "./setup.ts";

/** One PHP under examination, with all that a check needs to judge it and to word a fix. */
export interface ExaminedPhp {
  readonly setup: Setup;
  readonly project: Project;
  readonly settings: Settings;
  readonly remedy: Remedy;
}

/** `beside` is the other PHP of the same container, which a new ini file should reach too. */
export function examinedPhp(
  setup: Setup,
  { project, settings }: Pick<ExaminedPhp, "project" | "settings">,
  beside?: Setup,
): ExaminedPhp {
  return { setup, project, settings, remedy: new Remedy(project, beside ? [beside] : []) };
}
