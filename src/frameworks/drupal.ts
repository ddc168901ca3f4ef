import type { Framework } from "./framework.ts";

export const DRUPAL: Framework = {
  name: "Drupal",
  layouts: [{
    marker: "core/lib/Drupal.php",
    vendor: ["core", "{autoload,index,update,.ht.router}.php", "sites/*/files/php"],
    extensions: ["modules", "modules/custom", "themes", "themes/custom", "profiles"],
  }, {
    // Drupal 7 has no core folder.
    marker: "modules/system/system.module",
    vendor: [
      "includes",
      "misc",
      "modules",
      "themes",
      "profiles/{minimal,standard,testing}",
      "{authorize,cron,index,install,update,xmlrpc}.php",
    ],
    extensions: ["sites/all/modules", "sites/all/modules/custom", "sites/all/themes"],
  }],
  // These are Drupal 7's.
  dispatchers: [{
    kind: "action",
    fires: /^(drupal_alter|module_invoke_all)$/,
    nameAt: [0],
    relays: /^call_user_func/,
    helpers:
      /^(drupal_static|module_(implements|list)|func(tion_exists|_get_args)|array_\w+|implode|is_\w+)$/,
  }],
  calls: {
    wrappers: ["Drupal\\Core\\Database\\", "drupal_add_http_header", "drupal_send_headers"],
    housekeeping: ["Drupal\\Component\\PhpStorage\\"],
    probes: [
      "DrupalDatabaseCache::",
      "Drupal\\Core\\Cache\\Database",
      "Drupal\\Core\\Config\\DatabaseStorage::",
      "Drupal\\Core\\Flood\\",
      "Drupal\\Core\\KeyValueStore\\",
      "Drupal\\Core\\Lock\\",
      "Drupal\\Core\\Session\\SessionHandler::",
    ],
    vendors: ["drupal", "drush"],
    exits: ["drupal_exit"],
    statusSetters: [{
      classes: [
        "Drupal\\Core\\Ajax\\AjaxResponse",
        "Drupal\\Core\\Cache\\CacheableJsonResponse",
        "Drupal\\Core\\Cache\\CacheableRedirectResponse",
        "Drupal\\Core\\Cache\\CacheableResponse",
        "Drupal\\Core\\Render\\HtmlResponse",
        "Drupal\\Core\\Routing\\LocalRedirectResponse",
        "Drupal\\Core\\Routing\\TrustedRedirectResponse",
      ],
      method: "setStatusCode",
      statusAt: [0],
    }],
  },
};
