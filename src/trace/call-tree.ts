import { fileInName, type Focus, isOurs } from "./focus.ts";
import { readLines } from "./lines.ts";
import type { CallNode, CallSite, CallsProfile } from "./profile.ts";

interface Values {
  readonly args: readonly string[];
  result?: string;
}

interface CallTreeBranch {
  readonly key: string;
  readonly name: string;
  readonly site: CallSite;
  readonly isProject: boolean;
  readonly parent: CallTreeBranch | undefined;
  readonly depth: number;
  readonly children: Map<string, CallTreeBranch>;
  readonly first: Values;
  last: Values;
  count: number;
  recurses: boolean;
  folded: number;
}

interface TraceFrame {
  readonly level: number;
  /** Xdebug's own number for the call. A fiber's calls repeat the levels of others. */
  readonly number: string | undefined;
  /** Its own branch, or else that of the nearest caller that has one. */
  readonly branch: CallTreeBranch | undefined;
  readonly values?: Values;
  readonly matches?: boolean;
  readonly isOurs?: boolean;
  readonly isDropped?: boolean;
}

const MAX_BRANCHES = 10_000;
const MAX_DEPTH = 100;
const MAX_LINE_BYTES = 2048;
const MAX_ARGUMENTS = 12;
const AUTOLOADER = /->loadClass$|autoload/i;

/** Folds traces, in Xdebug's tab-separated format, into one tree of bounded size as they stream by. */
export class CallTree {
  readonly #focus: Focus;
  readonly #definitions: ReadonlyMap<string, string>;
  readonly #roots = new Map<string, CallTreeBranch>();
  #stack: TraceFrame[] = [];
  #branches = 0;
  #calls = 0;
  #dropped = 0;

  /** `definitions` gives the file of each class and function, which a trace does not. */
  constructor(focus: Focus, definitions: ReadonlyMap<string, string>) {
    this.#focus = focus;
    this.#definitions = definitions;
  }

  /** Adds a trace, and says whether it was finished. */
  async read(stream: ReadableStream<Uint8Array>): Promise<boolean> {
    let isFinished = false;
    this.#stack = [];
    await readLines(stream, MAX_LINE_BYTES, (line) => {
      const fields = line.split("\t");
      const level = Number(fields[0]);
      if (fields[2] === "0") this.#enter(level, fields);
      else if (fields[2] === "R") this.#return(fields);
      else if (line.startsWith("TRACE END")) isFinished = true;
    });
    return isFinished;
  }

  result(): CallsProfile {
    const roots = [...this.#roots.values()].map((root) => nodeOf(root, this.#focus));
    return { kind: "calls", calls: this.#calls, dropped: this.#dropped, roots };
  }

  #return([, number, , , , result]: readonly string[]): void {
    const depth = this.#stack.findLastIndex((frame) => frame.number === number);
    if (depth >= 0) this.#stack.length = depth + 1;
    const values = this.#stack[depth]?.values;
    if (values) values.result = result;
  }

  #enter(level: number, fields: readonly string[]): void {
    const number = fields[1];
    const [name = "", , included = "", file = "", line] = fields.slice(5, 10);
    while ((this.#stack.at(-1)?.level ?? -1) >= level) this.#stack.pop();
    const caller = this.#stack.at(-1);
    const parent = caller?.branch;
    if (caller?.isOurs || isOurs(file) || isOurs(name)) {
      this.#stack.push({ level, number, branch: parent, isOurs: true });
      return;
    }
    this.#calls++;

    const focus = this.#focus;
    const home = name === "{main}" ? file : this.#homeOf(name);
    const isAutoloader = AUTOLOADER.test(name);
    const matches = focus.isFiltered &&
      (focus.matchesName(name) || focus.matchesFile(home) ||
        (focus.matchesFile(file) && !isAutoloader));
    const isNotable = name === "{main}" || focus.isProject(home) ||
      (focus.isProject(file) || caller?.matches === true) && !isAutoloader;
    if (!matches && !(isNotable && (parent || !focus.isFiltered))) {
      if (parent) parent.folded++;
      this.#stack.push({ level, number, branch: parent, isDropped: caller?.isDropped });
      return;
    }

    const args = included === ""
      ? fields.slice(11, 11 + MAX_ARGUMENTS)
      : [focus.show(focus.sourceOf(included))];
    const values = { args };
    const site = focus.siteOf(file, Number(line) || 0);
    const branch = caller?.isDropped
      ? undefined
      : this.#branchFor(parent, name, site, home, values);
    if (!branch) this.#dropped++;
    this.#stack.push({
      level,
      number,
      branch: branch ?? parent,
      values,
      matches,
      isDropped: !branch,
    });
  }

  #homeOf(name: string): string {
    const method = name.search(/->|::/);
    return fileInName(name) ?? this.#definitions.get(method < 0 ? name : name.slice(0, method)) ??
      "";
  }

  /** Counts a call on its branch, which is new unless it repeats a sibling or an ancestor. */
  #branchFor(
    parent: CallTreeBranch | undefined,
    name: string,
    site: CallSite,
    home: string,
    values: Values,
  ): CallTreeBranch | undefined {
    const key = `${name} ${site.line} ${site.file}`;
    const siblings = parent?.children ?? this.#roots;
    let branch = siblings.get(key);
    for (let above = parent; above && !branch; above = above.parent) {
      if (above.key !== key) continue;
      above.recurses = true;
      branch = above;
    }
    if (branch) {
      branch.count++;
      branch.last = values;
      return branch;
    }
    const depth = (parent?.depth ?? 0) + 1;
    if (this.#branches >= MAX_BRANCHES || depth > MAX_DEPTH) return undefined;
    this.#branches++;
    const counts = { count: 1, recurses: false, folded: 0, first: values, last: values };
    const what = { name: this.#focus.showName(name, home), isProject: this.#focus.isProject(home) };
    branch = { key, ...what, site, parent, depth, children: new Map(), ...counts };
    siblings.set(key, branch);
    return branch;
  }
}

function nodeOf(branch: CallTreeBranch, focus: Focus): CallNode {
  const { name, site, isProject, count, recurses, first, last, folded } = branch;
  return {
    name,
    site: { ...site, file: focus.show(site.file) },
    isFromProject: focus.isProject(site.file),
    children: [...branch.children.values()].map((inner) => nodeOf(inner, focus)),
    ...{ isProject, count, recurses, first, last, folded },
  };
}
