import type { Framework } from "./framework.ts";

export const WORDPRESS: Framework = {
  name: "WordPress",
  layouts: [{
    marker: "wp-includes/version.php",
    vendor: [
      "wp-admin",
      "wp-includes",
      "index.php",
      "xmlrpc.php",
      "wp-{activate,blog-header,comments-post,cron,links-opml,load,login,mail,settings,signup,trackback}.php",
      "wp-content/cache",
    ],
    extensions: ["wp-content/plugins", "wp-content/mu-plugins", "wp-content/themes"],
  }, {
    // Bedrock keeps the core in web/wp, which the layout above covers, and the content in web/app.
    marker: "wp/wp-includes/version.php",
    vendor: ["index.php", "app/cache", "app/mu-plugins/bedrock-autoloader.php"],
    extensions: ["app/plugins", "app/mu-plugins", "app/themes"],
  }],
};
