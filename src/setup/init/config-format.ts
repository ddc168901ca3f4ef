export type Table = Readonly<Record<string, unknown>>;

/** Reads and edits one kind of configuration file. Both throw a `Failure` that holds the cause. */
export interface ConfigFormat {
  read(text: string): Table;
  /** Sets these keys of `section.name`, and leaves the rest of the text as it is. */
  set(text: string, section: string, name: string, keys: Table): string;
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
