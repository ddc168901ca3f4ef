import type { Bytes } from "../bytes.ts";
import type { PhpArgument } from "../php/snippet.ts";
import {
  type Compound,
  entriesIn,
  type Entry,
  entryNamed,
  isCompound,
  isEmpty,
  textOf,
  UNSET,
  type Value,
} from "../php/value.ts";
import { FRAMEWORKS } from "./all.ts";
import { tellingCast } from "./casts.ts";
import { isAsSaved } from "./dirty.ts";
import type { ObjectView, PropertyPath } from "./object-view.ts";

/** Applies the frameworks' views to values that have been read. */

const VIEWS = FRAMEWORKS.flatMap(({ views }) => views ?? []);
const BY_CLASS = new Map(
  VIEWS.flatMap((view) => view.classes.map((name) => [name, view] as const)),
);
const BY_FIRST_MARK = Map.groupBy(VIEWS, ({ marks }) => marks?.[0]);

/** Every path that a view reads. */
function pathsOf(view: ObjectView): PropertyPath[] {
  const { items, fields = {}, members, quietList, states = [], saved = {} } = view;
  return [
    items,
    ...Object.values(fields),
    members,
    quietList,
    states.map(({ path }) => path),
    Object.values<string>(saved),
  ]
    .flatMap((paths) => paths ?? []);
}

/** The table that `snippets/views.php` reads by. A view that keeps all properties needs no entry. */
export function viewsForPhp(): PhpArgument {
  return Object.fromEntries(
    VIEWS.filter(({ restWithout }) => !restWithout).flatMap((view) => {
      const { classes, items, indexed = [], members = [], fields = {} } = view;
      return classes.slice(0, 1).map((name) => [name, {
        paths: [...new Set(pathsOf(view))],
        fields: Object.fromEntries(
          Object.entries(fields).map(([name, paths]) => [name, [paths].flat()]),
        ),
        spread: items ? [items] : members.concat(indexed),
        isList: items !== undefined,
        loadsByMethod: view.loadsByMethod ?? false,
      }]);
    }),
  );
}

/** `value`, with a `view` on each object in it that a framework has one for. */
export function withViews(value: Value): Value {
  if (!isCompound(value) || value.view) return value;
  const entries = value.entries.map((entry) => {
    const viewed = withViews(entry.value);
    return viewed === entry.value ? entry : { ...entry, value: viewed };
  });
  const isSame = entries.every((entry, index) => entry === value.entries[index]);
  const tail = value.tail?.map((entry) => ({ ...entry, value: withViews(entry.value) }));
  const whole = isSame && !tail ? value : { ...value, entries, tail };
  const data = value.kind === "object" ? viewDataOf(whole) : undefined;
  const view = data && apply(data, whole);
  if (!view) return whole;
  // The parts that lay deeper in the object are no properties of it.
  const own = whole.viewClass ? entries.filter(({ name }) => !name.includes(".")) : entries;
  return { ...whole, entries: own, view };
}

function viewDataOf({ className, viewClass, entries }: Compound): ObjectView | undefined {
  return BY_CLASS.get(viewClass ?? className) ??
    entries.flatMap(({ name }) => BY_FIRST_MARK.get(name) ?? [])
      .find(({ marks = [] }) => marks.every((mark) => entryNamed(entries, mark)));
}

/** `undefined` where the path leads into something that was not read. */
function valueAt(object: Compound, path: PropertyPath): Value | undefined {
  if (object.viewClass) return entryNamed(object.entries, path)?.value ?? UNSET;
  let value: Value = object;
  for (const key of path.split(".")) {
    if (!isCompound(value)) return UNSET;
    const entry: Entry | undefined = entryNamed(value.entries, key);
    if (!entry) return value.entries.length < value.size ? undefined : UNSET;
    value = entry.value;
  }
  return value;
}

function apply(data: ObjectView, object: Compound): Compound | undefined {
  const state = data.states?.find(({ path, is }) => {
    const value = valueAt(object, path);
    return value?.kind === "scalar" && is.includes(value.text);
  })?.state;
  // `$object::class` gives a proxy's own class, which code that looks the class up does not expect.
  const className = data.classPrefix?.test(object.className)
    ? object.className.replace(data.classPrefix, "") + (state ? "" : " (proxy)")
    : object.className;
  const sources = pathsOf(data).map((path) => path.split(".")[0] ?? "");
  if (data.items) {
    const items = valueAt(object, data.items);
    if (items?.kind !== "array" && !state) return undefined;
    const array = items?.kind === "array"
      ? items
      : { kind: "array", size: 0, entries: [] } as const;
    return { ...array, className, state, sources };
  }
  if (object.entries.length === 0) return undefined;
  const added = addedBySubclass(data, object, sources);
  const parts = [
    fieldsOf(data, object),
    ...membersOf(data, object, state),
    restOf(data, object, state),
    added,
  ];
  const listed = data.quietList ? entriesIn(valueAt(object, data.quietList)) : [];
  const isQuiet = (name: Bytes): boolean =>
    data.quiet === "all" || data.quiet?.includes(name) ||
    listed.some(({ value }) => textOf(value) === name);
  return {
    kind: "object",
    className,
    state,
    isStateUnread: data.states?.some(({ path }) => !valueAt(object, path)),
    isVendor: data.isService,
    telling: data.telling,
    hasMagicMembers: data.hasMagicMembers,
    sources: [...sources, ...(data.restWithout ? object : added).entries.map(({ name }) => name)],
    size: parts.reduce((sum, { size }) => sum + size, 0),
    entries: parts.flatMap(({ entries }) => entries)
      .map((entry) => isQuiet(entry.name) ? { ...entry, isQuiet: true } : entry),
  };
}

/** Some of a view's entries. `size` also counts those that were not read. */
type ViewPart = Pick<Compound, "entries" | "size">;

function fieldsOf({ fields = {} }: ObjectView, object: Compound): ViewPart {
  const read = Object.entries(fields).map(([name, paths]) => {
    const values = [paths].flat().map((path) => valueAt(object, path));
    const isGiven = (value: Value | undefined): boolean =>
      value?.kind !== "unset" && !(value?.kind === "scalar" && value.text === "null");
    const index = values.findIndex(isGiven);
    return { name, value: values[Math.max(0, index)] };
  }).filter(({ value }) => value?.kind !== "unset");
  return {
    size: read.length,
    entries: read.flatMap(({ name, value }) =>
      value ? [{ name, value, isQuiet: isEmpty(value) }] : []
    ),
  };
}

/** An object that is in some state, such as not saved, has nothing to differ from. */
function membersOf(
  { members = [], saved }: ObjectView,
  object: Compound,
  state?: string,
): ViewPart[] {
  return members.map((path, index) => {
    const holder = valueAt(object, path);
    if (!holder || !isCompound(holder)) return { entries: [], size: holder ? 0 : 1 };
    if (index > 0 || !saved) return holder;
    const entries = holder.entries.map((entry) => {
      const [original, cast] = [saved.original, saved.casts].map((list) => {
        const array = valueAt(object, list);
        const found = entryNamed(entriesIn(array), entry.name)?.value;
        return found ??
          (array?.kind === "array" && array.entries.length === array.size ? UNSET : undefined);
      });
      const castTo = tellingCast(entry.value, cast);
      const shown = castTo ? { ...entry, castTo } : entry;
      return state || !original || isAsSaved(entry.value, original, cast)
        ? shown
        : { ...shown, original };
    });
    return { entries, size: holder.size };
  });
}

function restOf(
  { restWithout, fields = {}, identifiers }: ObjectView,
  object: Compound,
  state: string | undefined,
): ViewPart {
  if (!restWithout) return { entries: [], size: 0 };
  if (state && identifiers) {
    const entries = object.entries.filter(({ name, value }) =>
      identifiers.test(name) && !isEmpty(value)
    );
    return { entries, size: entries.length };
  }
  const entries = object.entries.filter(({ name }) =>
    !restWithout.includes(name) && !Object.hasOwn(fields, name)
  );
  return { entries, size: entries.length + object.size - object.entries.length };
}

/** The properties that the project's own subclass declares. */
function addedBySubclass(
  { showsAdded }: ObjectView,
  object: Compound,
  sources: readonly string[],
): ViewPart {
  const entries = object.entries.filter(({ name, isQuiet }) =>
    object.viewClass && !object.isVendor && !isQuiet && !name.includes(".") &&
    !sources.includes(name)
  ).map((entry) => ({ ...entry, isQuiet: !showsAdded || isEmpty(entry.value) }));
  return { entries, size: entries.length };
}
