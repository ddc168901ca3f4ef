import type { Framework } from "./framework.ts";

export const JOOMLA: Framework = {
  name: "Joomla",
  // Joomla ships its own components, modules and plugins beside the user's, so those count as project code.
  layouts: [{
    marker: "libraries/src/Version.php",
    vendor: [
      "libraries/{src,cms,joomla,legacy,fof,php-encryption,phpass}",
      "libraries/*.php",
      "{,administrator/,api/}{includes,cache,index.php}",
      "cli/joomla.php",
      "installation",
      "layouts",
    ],
    extensions: [
      "components",
      "modules",
      "templates",
      "plugins/system",
      "plugins/content",
      "administrator/components",
      "administrator/modules",
    ],
  }],
  throws: { handlers: ["Joomla\\CMS\\Application\\CMSApplication->execute"] },
  calls: {
    wrappers: ["Joomla\\Database\\"],
    housekeeping: ["Joomla\\CMS\\Cache\\", "Joomla\\CMS\\Log\\"],
    exits: ["jexit"],
  },
};
