import { type Bytes, toText } from "../bytes.ts";
import { floatLiteral } from "../php/literal.ts";
import { type Compound, type Entry, isCompound, UNSET, type Value } from "../php/value.ts";
import { childNamed, childrenNamed, contentOf, type Element } from "./xml.ts";

/** The `<property>` children of a reply, or of another property. */
export function entriesOf(parent: Element): Entry[] {
  return childrenNamed(parent, "property").map((property) => {
    const name = field(property, "name");
    const isStatic = property.attributes.facet?.includes("static");
    return {
      name: isStatic ? `::$${name.replace(/^(::)?(\*.*\*)?/, "")}` : name,
      value: valueOf(property),
    };
  });
}

/** Xdebug names a parent's private property `*Parent*name`. */
function withPlainNames(properties: Entry[]): Entry[] {
  if (!properties.some(({ name }) => name.startsWith("*"))) return properties;
  const split = properties.map(({ name }) => /^\*([\w\\\x80-\xff]+)\*(.+)$/s.exec(name));
  const plain = properties.map(({ name }, index) => split[index]?.[2] ?? name);
  return properties.map(({ name, value }, index) => {
    const [, owner, own = name] = split[index] ?? [];
    const isHidden = owner !== undefined && plain.indexOf(own) !== plain.lastIndexOf(own);
    return { name: isHidden ? `${owner}::${own}` : own, value };
  });
}

/** With extended properties, a field that is not plain ASCII comes as a child element. */
function field(property: Element, name: string): Bytes {
  return property.attributes[name] ?? contentOf(childNamed(property, name));
}

function valueOf(property: Element): Value {
  const { type, size, numchildren, facet, recursive } = property.attributes;
  if (type === "uninitialized") return UNSET;
  // From 3.5 the engine leaves a lazy ghost as it is, and tells neither its class nor its properties.
  if (facet?.includes("lazy-ghost")) {
    return { kind: "object", className: "object", size: 0, entries: [], omission: "lazy" };
  }
  if (type !== "array" && type !== "object") {
    const bytes = contentOf(childNamed(property, "value") ?? property);
    if (type === "string") return { kind: "string", bytes, size: Number(size ?? bytes.length) };
    return { kind: "scalar", text: scalarText(type ?? "", bytes) };
  }
  const entries = type === "object" ? withPlainNames(entriesOf(property)) : entriesOf(property);
  // An anonymous class's name goes on after a NUL with the container's path and an id.
  const className = type === "object"
    ? toText(field(property, "classname").replace(/\0.*/s, ""))
    : "";
  const enumCase = facet?.includes("enum") && entries.find(({ name }) => name === "name")?.value;
  if (enumCase && enumCase.kind === "string") {
    return { kind: "scalar", text: `${className}::${toText(enumCase.bytes)}` };
  }
  const compound: Compound = { kind: type, className, size: Number(numchildren ?? 0), entries };
  return recursive === "1" ? { ...compound, isRecursion: true } : compound;
}

function floatText(content: Bytes): string {
  // Xdebug 3.0 follows the application's locale.
  const number = Number(content.replace(",", "."));
  return Number.isFinite(number) ? floatLiteral(number) : content.replace("-NAN", "NAN");
}

function scalarText(type: string, content: Bytes): string {
  switch (type) {
    case "null":
      return "null";
    case "bool":
      return content === "1" ? "true" : "false";
    case "float":
      return floatText(content);
    case "resource":
      return content.replace(/^resource id='(\d+)' type='(.*)'$/, "resource($2) #$1");
    default:
      return content;
  }
}

export function holdsFloat({ value }: Entry): boolean {
  if (value.kind === "scalar") return /^-?\d+\./.test(value.text);
  return isCompound(value) && value.entries.some(holdsFloat);
}
