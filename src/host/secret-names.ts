const SECRET_WORD =
  /^(key|salt|auth|pass|credentials?)$|(passw(or)?d|passphrase|secret|token|apikey)$/;
/** A name that ends in one of these says something about a secret, and does not hold one. */
const DESCRIPTION =
  /^(file|path|dir|ur[il]|name|header|prefix|table|type|length|ttl|timeout|lifetime|expir\w+|enabled|driver|guard|model|broker|provider|host|user|username|method|mode|algorithm)$/;

/** Whether a variable, a setting or a URL's parameter is named as secrets are, such as `DB_PASSWORD`. */
export function isSecretName(name: string): boolean {
  const words: string[] = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().match(/[a-z]+/g) ??
    [];
  if (words.includes("public") || DESCRIPTION.test(words.at(-1) ?? "")) return false;
  // `PWD` alone is the working directory, and `MYSQL_PWD` is a password.
  return words.some((word, index) => SECRET_WORD.test(word) || (word === "pwd" && index > 0));
}
