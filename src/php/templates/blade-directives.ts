function named(names: string, word?: string): [string, string][] {
  return names.split(" ").map((name) => [name, word ?? name]);
}

/**
 * Blade's own directives that become exactly one block of PHP, in lower case. The block holds the
 * words of the directive's arguments, and the word given here.
 */
export const SIGNATURES: ReadonlyMap<string, string> = new Map([
  ...named("if elseif else endif for endfor foreach endforeach while endwhile"),
  ...named("switch case default endswitch break continue unset slot endslot"),
  ...named("unless isset empty auth guest can cannot canany env production error session", "if"),
  ...named("hassection sectionmissing once checked selected disabled required readonly", "if"),
  ...named("elseauth elseguest elsecan elsecannot elsecanany", "elseif"),
  ...named("endunless endisset endempty endforelse endauth endguest endcan endcannot", "endif"),
  ...named("endcanany enderror endenv endproduction endsession endonce", "endif"),
  ...named("include includeif includewhen includeunless includefirst each", "$__env"),
  ...named("extends extendsfirst yield section endsection stop show append overwrite", "$__env"),
  ...named("push endpush prepend endprepend stack component endcomponent", "$__env"),
  ...named("csrf method json js class style vite parent", "echo"),
  ...named("forelse", "foreach"),
  ...named("php lang endlang choice dd dump", ""),
]);

/** Blade moves these to the file's end. */
export const FOOTERS: ReadonlySet<string> = new Set(["extends", "extendsfirst"]);
