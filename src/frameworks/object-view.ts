/** The names of properties and keys that lead from an object to a value, joined by dots. */
export type PropertyPath = string;

/** How the objects of one class read to those who use them. It names raw properties, and runs no code. */
export interface ObjectView {
  /** The class, and then any well-known subclasses. */
  readonly classes: readonly string[];
  /** Properties that only this class has together. They tell a subclass in a trace, which names no parents. */
  readonly marks?: readonly string[];
  /** The array that the object stands for, as a collection does. */
  readonly items?: PropertyPath;
  /** Entries by the name to show. Of several paths, the first that leads to a value other than null counts. */
  readonly fields?: Readonly<Record<string, PropertyPath | readonly PropertyPath[]>>;
  /** Arrays or objects whose entries read as the object's own properties. */
  readonly members?: readonly PropertyPath[];
  /** An array whose entries a path reaches through the object, although they are shown elsewhere. */
  readonly indexed?: PropertyPath;
  /** With this, the object's other properties follow, apart from those listed. */
  readonly restWithout?: readonly string[];
  /** Entries that are long or confidential, and are shown only when asked for or in use. */
  readonly quiet?: readonly string[] | "all";
  /** A list in the object that names more such entries. */
  readonly quietList?: PropertyPath;
  /** What is said of the object when a value in it is one of these, as PHP writes them. */
  readonly states?: readonly {
    readonly path: PropertyPath;
    readonly is: readonly string[];
    readonly state: string;
  }[];
  /** In a state, only the properties with such a name and a value are data. The others hold their class's defaults. */
  readonly identifiers?: RegExp;
  /** The first of `members` as it was last loaded or saved, and the types that it is cast to. */
  readonly saved?: { readonly original: PropertyPath; readonly casts: PropertyPath };
  /** The properties that the project's subclass adds are what matters in it, and are not quiet. */
  readonly showsAdded?: boolean;
  /** Reading a member that is missing calls the method of that name, which runs a query. */
  readonly loadsByMethod?: boolean;
  /** Its `__get` computes members that it does not store, as by an accessor or from meta data. */
  readonly hasMagicMembers?: boolean;
  /** The entries of a service whose changes are news all the same. */
  readonly telling?: readonly string[];
  /** It only serves others, so a step reports its changes after all else. */
  readonly isService?: boolean;
  /** The start of a generated class's name, which is left out. */
  readonly classPrefix?: RegExp;
}
