import { isIdentifier, type Path } from "../../php/path.ts";
import { languageOf, type TemplateLanguage } from "../../php/templates/line-map.ts";
import type { Place } from "../../project/place.ts";
import { type Entry, isCompound } from "../../php/value.ts";

const ENGINE_NAMES: Record<TemplateLanguage, RegExp> = {
  blade: /^\$(__.*|obLevel)$/,
  twig: /^\$(_parent|_seq|_key|_iterated|__internal_.*)$/,
};
const ENGINE_CLASS = /^Illuminate\\(View|Foundation)\\|\\View\\Components\\|\\AppVariable$/;
/** A loop's other fields follow from these, and would fill each step's changes. */
const LOOP_FIELDS: readonly string[] = ["index", "count", "length"];

/** The template's own variables, without those of its engine. property_get still reads the rest. */
export function ownVariables(variables: readonly Entry[], language: TemplateLanguage): Entry[] {
  return variables.filter(({ name, value }) =>
    !ENGINE_NAMES[language].test(name) &&
    !(/^\$(app|component)$/.test(name) && value.kind === "object" &&
      ENGINE_CLASS.test(value.className))
  ).map((entry) => {
    const { name, value } = entry;
    if (name !== "$loop" || !isCompound(value)) return entry;
    const entries = value.entries.filter((item) => LOOP_FIELDS.includes(item.name));
    return entries.length > 0 ? { ...entry, value: { ...value, entries } } : entry;
  });
}

/** The path as PHP has it at `place`. In Twig, `$order->id` is `$context["order"]->id`. */
export function pathAt(place: Place | undefined, path: Path): Path {
  if (!place || languageOf(place.path) !== "twig") return path;
  const name = path.root.replace(/^\$/, "");
  if (!isIdentifier(name) || /^(this|context|GLOBALS|_[A-Z]+)$/.test(name)) return path;
  return { root: "$context", keys: [name, ...path.keys] };
}
