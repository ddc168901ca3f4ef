/** Logging in and stopping behind the login, with the most calls and tokens that it may take. */
export const LOGINS = [
  {
    app: "wordpress",
    name: "Log in to WordPress, and stop behind the login",
    calls: 3,
    tokens: 900,
    async perform({ call, url, write, at }) {
      const file = "wp-content/plugins/greet/greet.php";
      await write({
        [file]: `<?php
add_action('admin_init', function () {
    $login = wp_get_current_user()->user_login;
    return $login; // known
});`,
      });
      const form = { log: "ann", pwd: "ann-pass" };
      await call("request", { url: url("wp-login.php"), jar: "ann", form });
      const breakpoints = [at(file, "known")];
      return await call("request", { url: url("wp-admin/profile.php"), jar: "ann", breakpoints });
    },
  },
  {
    app: "laravel",
    name: "Log in to Laravel with its CSRF token, and stop behind the login",
    calls: 3,
    tokens: 900,
    async perform({ call, url, at }) {
      await call("request", { url: url("login"), jar: "ann" });
      const form = { email: "ann@example.test", password: "ann-pass" };
      await call("request", { url: url("login"), jar: "ann", form });
      const breakpoints = [at("app/Http/Controllers/OrderController.php", "view")];
      return await call("request", { url: url("orders/7"), jar: "ann", breakpoints });
    },
  },
];
