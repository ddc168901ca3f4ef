/** One installation of a framework. Its paths are relative to the folder that holds the marker. */
export interface Layout {
  /** A file or folder that only such an installation has. */
  readonly marker: string;
  /** Globs of what the user did not write. A folder covers its content, and `!` takes a path back. */
  readonly vendor: readonly string[];
  /** Folders of plugins and themes. A symbolic link in one of them leads to project code. */
  readonly extensions?: readonly string[];
  /** A file that each plugin or theme from the framework's public directory has, and what it says. */
  readonly publishedMark?: { readonly file: string; readonly text: RegExp };
}
