import type { Framework } from "./framework.ts";

const OUTPUT_PAGES = ["OutputPage", "MediaWiki\\Output\\OutputPage"];

export const MEDIAWIKI: Framework = {
  name: "MediaWiki",
  dispatchers: [{
    kind: "action",
    fires: /\\HookContainer::run$/,
    nameAt: [0],
    relays: /\\HookContainer::callLegacyHook$|^call_user_func/,
    helpers:
      /\\(HookContainer|GlobalHookRegistry|DeprecatedHooks)::|^(array_\w+|is_\w+|str\w+|ucfirst)$/,
    stopsOnFalse: true,
  }],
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
    // An extension of one's own often keeps such a URL from the template that it began as.
    publishedMark: {
      file: "skin.json",
      text: /"url":\s*"https:\/\/www\.mediawiki\.org\/wiki\/Skin:/,
    },
  }],
  throws: { handlers: ["MediaWiki->run", "MediaWiki\\MediaWikiEntryPoint->run"] },
  calls: {
    wrappers: [
      "Wikimedia\\Rdbms\\",
      "HttpStatus::",
      "WebResponse::",
      "MediaWiki\\Request\\WebResponse::",
    ],
    statusSenders: ["OutputPage::output", "MediaWiki\\Output\\OutputPage::output"],
    statusSetters: [
      { classes: OUTPUT_PAGES, method: "redirect", statusAt: [1], defaultStatus: 302 },
      { classes: OUTPUT_PAGES, method: "setStatusCode", statusAt: [0] },
    ],
    housekeeping: ["LocalisationCache::", "MediaWiki\\Logger\\"],
  },
};
