import { dirname, resolve, sep } from "node:path";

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

function folderOf(path: string): string | undefined {
  const segments = path.split(sep);
  const source = segments.lastIndexOf("src");
  return source < 0 ? undefined : segments[source + 1];
}

function rowOf(folder: string): number {
  const row = LAYERS.findIndex((folders) => folders.includes(folder));
  return row < 0 ? LAYERS.length : row;
}

const plugin: Deno.lint.Plugin = {
  name: "xdbg",
  rules: {
    layers: {
      create(context: Deno.lint.RuleContext): Deno.lint.LintVisitor {
        const file = resolve(context.filename);
        const from = folderOf(file);
        const check = ({ source }: { source: Deno.lint.Node | null }): void => {
          if (!from || source?.type !== "Literal" || !String(source.value).startsWith(".")) return;
          const to = folderOf(resolve(dirname(file), String(source.value)));
          if (!to || to === from || rowOf(to) > rowOf(from) || rowOf(to) === LAYERS.length) return;
          context.report({
            node: source,
            message: `${from} may not import ${to}: it is not below`,
          });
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
