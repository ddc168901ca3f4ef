import type { Framework } from "./framework.ts";

/** The components that Joomla ships lie beside the user's, so only their names tell them apart. */
const COMPONENTS = "actionlogs,admin,ajax,associations,banners,cache,categories,checkin,config," +
  "contact,content,contenthistory,cpanel,fields,finder,guidedtours,installer,joomlaupdate," +
  "languages,login,mails,mailto,media,menus,messages,modules,newsfeeds,plugins,postinstall," +
  "privacy,redirect,scheduler,search,tags,templates,users,workflow,wrapper";

export const JOOMLA: Framework = {
  name: "Joomla",
  layouts: [{
    marker: "libraries/src/Version.php",
    vendor: [
      "libraries/{src,cms,joomla,legacy,fof,php-encryption,phpass}",
      "libraries/*.php",
      "{,administrator/,api/}{includes,cache,index.php}",
      `{,administrator/,api/}components/com_{${COMPONENTS}}`,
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
    wrappers: [
      "Joomla\\Database\\",
      "JDatabase",
      "Joomla\\CMS\\Application\\WebApplication::",
      "Joomla\\CMS\\Application\\CMSApplication::redirect",
    ],
    statusSenders: ["Joomla\\CMS\\Application\\CMSApplication::toString"],
    housekeeping: ["Joomla\\CMS\\Cache\\", "Joomla\\CMS\\Log\\"],
    exits: [
      "jexit",
      ...["Site", "Administrator"].map((name) =>
        `Joomla\\CMS\\Application\\${name}Application::close`
      ),
    ],
  },
};
