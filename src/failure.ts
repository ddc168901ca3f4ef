/** An expected failure. Its message gives the action, the cause and the next step. */
export class Failure extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
