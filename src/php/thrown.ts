/** An exception's class or an error's type, such as `Warning`, with its message. */
export interface Thrown {
  readonly className: string;
  readonly message: string;
}

/** Xdebug's names for the PHP errors that end a script, and for those that do not. */
export const FATAL_ERRORS: readonly string[] = [
  "Fatal error",
  "Parse error",
  "Recoverable fatal error",
];
export const MILD_ERRORS: readonly string[] = ["Warning", "Notice", "Deprecated"];

export function isFatal({ className }: Thrown): boolean {
  return FATAL_ERRORS.includes(className);
}
