import type { PathMap } from "./paths.ts";

export interface Place {
  /** As the container names it. */
  readonly path: string;
  /** As results name it. */
  readonly shown: string;
  readonly isProject: boolean;
  readonly line: number;
}

export interface Frame extends Place {
  readonly name: string;
}

export function isSamePlace(a: Place, b: Place): boolean {
  return a.line === b.line && a.path === b.path;
}

/** Rewrites the container's paths in the places that PHP's messages name. */
export function showPlacesIn(text: string, paths: PathMap): string {
  return text.replace(
    /(?<![\w/.-])\/[^\0\n"'():<>]{1,300}?\.(?:php|inc|phtml)(?= on line |<\/b> on line|:\d|\(\d|[)'])/g,
    (path) => paths.show(path),
  );
}
