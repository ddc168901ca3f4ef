import type { Project, Settings } from "../project/workspace.ts";
import { Remedy } from "./remedy.ts";
import type { Setup } from "./setup.ts";

/** One PHP under examination, with all that a check needs to judge it and to word a fix. */
export interface Subject {
  readonly setup: Setup;
  readonly project: Project;
  readonly settings: Settings;
  readonly remedy: Remedy;
}

/** `beside` is the other PHP of the same container, which a new ini file should reach too. */
export function subjectOf(
  setup: Setup,
  { project, settings }: Pick<Subject, "project" | "settings">,
  beside?: Setup,
): Subject {
  return { setup, project, settings, remedy: new Remedy(project, beside ? [beside] : []) };
}
