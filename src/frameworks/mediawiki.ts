import type { Framework } from "./framework.ts";

export const MEDIAWIKI: Framework = {
  name: "MediaWiki",
  layouts: [{
    marker: "includes/WebStart.php",
    vendor: [
      "cache",
      "includes",
      "languages",
      "maintenance",
      "mw-config",
      "resources",
      "{api,autoload,img_auth,index,load,opensearch_desc,rest,thumb,thumb_handler}.php",
    ],
    extensions: ["extensions", "skins"],
  }],
  throws: { handlers: ["MediaWiki->run", "MediaWiki\\MediaWikiEntryPoint->run"] },
  calls: {
    wrappers: ["Wikimedia\\Rdbms\\", "WebResponse::", "MediaWiki\\Request\\WebResponse::"],
    housekeeping: ["LocalisationCache::", "MediaWiki\\Logger\\"],
  },
};
