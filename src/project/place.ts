import type { PathMap } from "./paths.ts";

export interface Place {
  /** As the container names it. */
  readonly path: string;
  /** As results name it. */
  readonly shown: string;
  readonly isProject: boolean;
  /** It is project code of a published plugin or theme. */
  readonly isPublished?: boolean;
  readonly line: number;
  /** In a template: the line of the compiled file that PHP runs for it. */
  readonly compiled?: Place;
}

export interface Frame extends Place {
  readonly name: string;
  /** The hook or event that this frame fires, such as `do_action("init")`. */
  readonly dispatch?: string;
  /** A closure's last line, which tells it from another that lies within it. */
  readonly closureEnd?: number;
}

export function isSamePlace(a: Place, b: Place): boolean {
  return a.line === b.line && a.path === b.path;
}

/** The place as the engine knows it, and as questions about PHP's syntax need it. */
export function compiledPlace(place: Place): Place {
  return place.compiled ?? place;
}

/** Rewrites the container's paths in the places that PHP's messages name. `placeOf` knows templates. */
export function showPlacesIn(
  text: string,
  paths: PathMap,
  placeOf?: (path: string, line: number) => Place,
): string {
  return text.replace(
    /(?<![\w/.-])((?:twig:\/)?\/[^\0\n"'():<>]{1,300}?\.(?:php|inc|phtml|twig))(?:( on line |<\/b> on line <b>|:|\()(\d+)|(?=[)']))/g,
    (_, path: string, between?: string, line?: string) => {
      if (line === undefined) return paths.show(path);
      const place = placeOf?.(path, Number(line));
      return `${place?.shown ?? paths.show(path)}${between}${place?.line ?? line}`;
    },
  );
}

/** A frame's or a breakpoint's function, without its class. */
export function functionOf({ name }: { readonly name: string }): string {
  return name.replace(/.*(::|->)/s, "");
}
