import assert from "node:assert/strict";
import { AppSecrets } from "../../src/host/app-secrets.ts";
import { isSecretName } from "../../src/host/secret-names.ts";

function masking(settings, script = "/srv/app/index.php") {
  const secrets = new AppSecrets();
  secrets.learnSettings(Object.entries(settings), script);
  return (text) => secrets.mask(text);
}

Deno.test("names of secrets are told from names about secrets", () => {
  const secret = "DB_PASSWORD APP_KEY PGPASSWORD MYSQL_PWD apiKey AWS_SECRET_ACCESS_KEY NONCE_SALT";
  const other =
    "PWD OLDPWD KEYBOARD PASSENGERS PUBLIC_KEY JWT_KEY_PATH TOKEN_TTL AUTH_GUARD AUTHOR";
  assert.deepEqual(`${secret} ${other}`.split(" ").filter(isSecretName), secret.split(" "));
});

Deno.test("a secret is masked whole, spelled otherwise, or at a cut, and never inside a word", () => {
  const mask = masking({ STRIPE_SECRET: "sk_live_4eC39Hq/LyjWDarjt", DB_PASSWORD: "hunter2" });
  assert.equal(mask("Bearer%20sk_live_4eC39Hq%2FLyjWDarjt"), "Bearer%20[masked]");
  assert.equal(
    mask("\"sk_live_4eC3\"… …jWDarjt f('sk_live_4eC39Hq...')"),
    "\"[masked]\"… …[masked] f('[masked]...')",
  );
  assert.equal(mask('$x = "hunter2" -p hunter2'), '$x = "[masked]" -p [masked]');
  const others = 'hunter22 bighunter2 sk_live_ "sk_live_4eOther"';
  assert.equal(mask(others), others);
});

Deno.test("a long piece at a cut is masked also where a letter comes before it", () => {
  const mask = masking({ BOT_TOKEN: "7012345678:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw9" });
  assert.equal(mask("POST /bot7012345678:AAHdqTcv… (+63 chars)"), "POST /bot[masked]… (+63 chars)");
});

Deno.test("a webhook's random path and a key in a URL's user part are masked", () => {
  const hook = "https://hooks.chat.test/services/T01/B02/x7Kq9mP2vL8nR4tY6wB3zC5d";
  const dsn = "https://3f9a1c7e5b2d48a6b0c4e8f2a6d1b7c9@errors.test/42";
  const mask = masking({ LOG_WEBHOOK_URL: hook, SENTRY_DSN: dsn, REPO: "ssh://deploy@git.test/a" });
  assert.equal(mask(hook), "https://hooks.chat.test/services/T01/B02/[masked]");
  assert.equal(mask(dsn), "https://[masked]@errors.test/42");
  assert.equal(mask("ssh://deploy@git.test/a"), "ssh://deploy@git.test/a");
});

Deno.test("a word is masked only where it is called a secret", () => {
  const mask = masking({ DB_PASSWORD: "password", MQ_DSN: "amqp://guest:guest@mq", PIN_KEY: "1" });
  assert.equal(
    mask('$password = "password" ["pass" => "guest"] amqp://guest:guest@mq ?password=password&a'),
    '$password = "[masked]" ["pass" => "[masked]"] amqp://guest:[masked]@mq ?password=[masked]&a',
  );
  const others = '$key = "password" $role = "guest" Wrong password app/password.php:1 $token = 1';
  assert.equal(mask(others), others);
});

Deno.test("a password that is also a database's or a folder's name leaves those alone", () => {
  const mask = masking(
    { DB_DATABASE: "my_shop", DB_PASSWORD: "my_shop", REDIS_PASSWORD: "shop2024", A_KEY: "null" },
    "/srv/shop2024/index.php",
  );
  const others = 'use my_shop; /srv/shop2024/a.php $token = "null"';
  assert.equal(mask(`${others} password: "my_shop"`), `${others} password: "[masked]"`);
});

Deno.test("a secret is found in a list, a connection string, JSON and a URL that does not parse", () => {
  const mask = masking({
    APP_PREVIOUS_KEYS: "base64:Zk3old99x=,base64:Qw8older7y=",
    PDO_DSN: "pgsql:host=db;user=shop;password=Nn4pdo99xQ",
    PG_CONNECTION: "host=db password='two words 9' dbname=shop",
    STORAGE: "AccountName=files;AccountKey=Oo5az/ure99x==;EndpointSuffix=core.test",
    COMPOSER_AUTH: '{"github-oauth":{"git.test":"ghp_Tt0c8Kq2mX9vB4n7"}}',
    DATABASE_URL: "mysql://app:Mm3ha#sh/99@db/shop",
  });
  const secrets =
    "Qw8older7y=|Nn4pdo99xQ|two words 9|Oo5az/ure99x==|ghp_Tt0c8Kq2mX9vB4n7|Mm3ha#sh/99";
  for (const secret of secrets.split("|")) assert.equal(mask(`"${secret}"`), '"[masked]"');
  assert.equal(
    mask("github-oauth git.test core.test files"),
    "github-oauth git.test core.test files",
  );
});

Deno.test("a setting that only names a key, or tells how a secret is used, masks no code", () => {
  const mask = masking({
    SORT_KEY: "created_at",
    ROUTING_KEY: "orders.new",
    PASSWORD_ALGO: "argon2id",
    OAUTH_TOKEN_ENDPOINT: "/oauth/token",
    DB_PASSWORD: "very_secret",
  });
  const code = '$created_at = ["orders.new" => "argon2id"]; post("/oauth/token")';
  assert.equal(mask(`${code} very_secret`), `${code} [masked]`);
});
