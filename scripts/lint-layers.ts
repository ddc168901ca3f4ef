import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

/** Top to bottom. A folder may import itself, lower rows and the files directly in `src/`. */
const LAYERS: readonly (readonly string[])[] = [
  ["cli"],
  ["mcp", "setup", "supervise"],
  ["tools"],
  ["format", "doctor"],
  ["debugger"],
  ["frameworks", "trace"],
  ["project"],
  ["dbgp", "host"],
  ["php"],
];

/** All that other layers may import of these folders. */
const DOORS: Readonly<Record<string, readonly string[]>> = {
  debugger: ["api.ts", "debugger.ts"],
};

/** `deno fmt` leaves an import's path in double quotes, after one of these words. */
const RELATIVE_IMPORT = /\b(?:from |import |import\(\s*)"(\.{1,2}\/[^"]+\.ts)"/g;

/** A file by the segments of its path below `src/`. */
type Module = readonly string[];
type Import = readonly [from: Module, to: Module];

function rowOf([top = "", ...below]: Module): number {
  return below.length === 0 ? LAYERS.length : LAYERS.findIndex((row) => row.includes(top));
}

function layerProblem([from, to]: Import): string | undefined {
  const [source, target = ""] = [from[0], to[0]];
  const unlisted = [from, to].find((module) => rowOf(module) < 0);
  if (unlisted) return `${unlisted[0]} is no layer: add it to the table in scripts/lint-layers.ts`;
  if (source === target || to.length === 1) return undefined;
  if (rowOf(to) <= rowOf(from)) return `${source} may not import ${target}: it is not below`;
  const doors = DOORS[target];
  return doors && !doors.includes(to.slice(1).join("/"))
    ? `${source} may import only ${doors.join(" and ")} of ${target}`
    : undefined;
}

/**
 * The two entries of one folder, each a file or a folder, that an import leads from and to. Every
 * cycle of files or folders is a cycle among such siblings.
 */
function siblingsOf([from, to]: Import): [string, string] {
  const depth = from.findIndex((segment, index) => segment !== to[index]) + 1 || from.length;
  return [from.slice(0, depth).join("/"), to.slice(0, depth).join("/")];
}

const graphs = new Map<string, Map<string, Set<string>>>();

/** The linter shows a rule one file at a time, so the others are read here. */
function graphOf(root: string): Map<string, Set<string>> {
  const known = graphs.get(root);
  if (known) return known;
  const graph = new Map<string, Set<string>>();
  const names = existsSync(root) ? readdirSync(root, { recursive: true, encoding: "utf8" }) : [];
  for (const name of names.filter((one) => one.endsWith(".ts"))) {
    for (const [, path = ""] of readFileSync(join(root, name), "utf8").matchAll(RELATIVE_IMPORT)) {
      const [from, to] = siblingsOf([name.split(sep), join(dirname(name), path).split(sep)]);
      graph.set(from, (graph.get(from) ?? new Set<string>()).add(to));
    }
  }
  graphs.set(root, graph);
  return graph;
}

function cycleProblem(root: string, edge: Import): string | undefined {
  const [from, to] = siblingsOf(edge);
  // A map is iterated in the order of insertion, which makes this a breadth-first search.
  const ways = new Map([[to, [from, to]]]);
  for (const [last, way] of ways) {
    if (last === from) return `this import closes a cycle: ${way.join(" → ")}`;
    for (const next of graphOf(root).get(last) ?? []) {
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  }
  return undefined;
}

const plugin: Deno.lint.Plugin = {
  name: "xdbg",
  rules: {
    layers: {
      create(context: Deno.lint.RuleContext): Deno.lint.LintVisitor {
        const segments = resolve(context.filename).split(sep);
        const depth = segments.lastIndexOf("src") + 1;
        const root = segments.slice(0, depth).join(sep);
        // The checkout itself may lie under a folder of that name.
        if (depth === 0 || !existsSync(join(root, "../deno.json"))) return {};
        const check = ({ source }: { source: Deno.lint.Node | null }): void => {
          if (source?.type !== "Literal" || !String(source.value).startsWith(".")) return;
          const target = resolve(dirname(context.filename), String(source.value));
          const edge: Import = [segments.slice(depth), relative(root, target).split(sep)];
          if (edge[1][0] === "..") return;
          const message = layerProblem(edge) ?? cycleProblem(root, edge);
          if (message) context.report({ node: source, message });
        };
        return {
          ImportDeclaration: check,
          ImportExpression: check,
          ExportAllDeclaration: check,
          ExportNamedDeclaration: check,
        };
      },
    },
  },
};

export default plugin;
