const SECRET_WORD =
  /^(key|salt|auth|pass|credentials?)$|(passw(or)?d|passphrase|secret|token|apikey)$/;
/** `PWD` alone is the working directory and `keys` a search, but `MYSQL_PWD` and `API_KEYS` are secrets. */
const LATER_SECRET_WORD = /^(pwd|keys|secrets|tokens|passwords)$/;
/** A name that ends in one of these says something about a secret, and does not hold one. */
const DESCRIPTION =
  /^(file|path|dir|ur[il]|name|header|prefix|table|type|length|ttl|timeout|lifetime|expir\w+|enabled|driver|guard|model|broker|provider|host|user|username|method|mode|algo(rithm)?|cipher|rounds|endpoint|route|domain|issuer|audience|scopes?|field|column|param(eter)?)$/;

/** Whether a variable, a setting or a URL's parameter is named as secrets are, such as `DB_PASSWORD`. */
export function isSecretName(name: string): boolean {
  return secretWordsOf(name).length > 0;
}

/** Only the word "key" makes it a secret's name, and arrays, caches and tables have keys too. */
export function isMereKeyName(name: string): boolean {
  const words = secretWordsOf(name);
  return words.length > 0 && words.every((word) => word === "key" || word === "keys");
}

function secretWordsOf(name: string): string[] {
  const words: string[] = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().match(/[a-z]+/g) ??
    [];
  if (words.includes("public") || DESCRIPTION.test(words.at(-1) ?? "")) return [];
  return words.filter((word, index) =>
    SECRET_WORD.test(word) || (index > 0 && LATER_SECRET_WORD.test(word))
  );
}
