import type { Framework } from "./framework.ts";

/** Filters and actions differ only in what fires them. */
const PRIORITY = { at: 2, usual: 10 };
const HOOKS = {
  nameAt: [0],
  countsArguments: true,
  relays: /^(WP_Hook::(apply_filters|do_action)|call_user_func(_array)?)$/,
  helpers: /^(array_(keys|slice|pop|unshift)|current|next|count|func_get_args|_wp_call_all_hook)$/,
  adds: { function: /^add_filter$/, callbackAt: 1, priority: PRIORITY },
  addersInSource: ["add_action", "add_filter"],
  removes: { function: /^remove_(filter|all_filters)$/, callbackAt: 1, priority: PRIORITY },
};

/** A scaffold's readme has a note in brackets where the directory's user names go. */
const PUBLISHED = { file: "readme.txt", text: /^Contributors: *\w/im };

export const WORDPRESS: Framework = {
  name: "WordPress",
  dispatchers: [
    { ...HOOKS, kind: "filter", fires: /^apply_filters(_ref_array)?$/ },
    { ...HOOKS, kind: "action", fires: /^do_action(_ref_array)?$/ },
  ],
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
    publishedMark: PUBLISHED,
  }, {
    // Bedrock keeps the core in web/wp, which the layout above covers, and the content in web/app.
    marker: "wp/wp-includes/version.php",
    vendor: ["index.php", "app/cache", "app/mu-plugins/bedrock-autoloader.php"],
    extensions: ["app/plugins", "app/mu-plugins", "app/themes"],
    publishedMark: PUBLISHED,
  }],
  switches: [
    {
      switchers: ["WP_Query::the_post", "setup_postdata", "query_posts"],
      restorers: ["wp_reset_postdata", "WP_Query::reset_postdata", "wp_reset_query"],
      readers: /^(the_|get_the_|get_(post|permalink)$)/,
      mainReceiver: "$wp_query",
      global: { variable: "$post", includer: "load_template" },
    },
    { switchers: ["switch_to_blog"], restorers: ["restore_current_blog"] },
    {
      switchers: ["switch_to_locale"],
      restorers: ["restore_previous_locale", "restore_current_locale"],
    },
  ],
  stages: {
    startsWork: /^WP_REST_Server::respond_to_request$/,
    isWork: /_Controller::(get|create|update|delete)_items?$/,
    loads: /^rest_get_server$/,
  },
  queryOptions: [{
    runner: "WP_Query::query",
    setter: "WP_Query::set",
    idList: "post__in",
    sizes: ["posts_per_page", "numberposts", "nopaging", "paged", "include"],
    total: "found_posts",
  }],
  valueConversions: [{
    formatter: "wpdb::process_field_formats",
    formatTable: "field_types",
    unslasher: "wp_unslash",
  }],
  storedRoutes: [{
    matcher: "WP::parse_request",
    addsPattern: "add_rewrite_rule",
    addsPath: "add_permastruct",
  }],
  pageLoops: [
    "have_posts",
    "the_post",
    "the_content",
    "get_header",
    "get_footer",
    "wp_head",
    "wp_footer",
  ],
  throws: { swallowers: ["wp_mail"] },
  refusals: { "WP_REST_Server::respond_to_request": "permissionCallback" },
  calls: {
    wrappers: [
      "wpdb::",
      "wp_redirect",
      "wp_safe_redirect",
      "status_header",
      "nocache_headers",
      "wp_die",
      "_default_wp_die_handler",
      "_ajax_wp_die_handler",
      "_json_wp_die_handler",
      "wp_send_json",
      "wp_remote_",
      "wp_safe_remote_",
      "WP_Http",
      "Requests",
      "WpOrg\\Requests\\",
      "PHPMailer\\",
      "WP_HTTP_Response::",
    ],
    probeQueries: /^describe\s/i,
    mainQueries: ["WP::query_posts"],
    textColumns: ["meta_value"],
    cacheFillers: ["_prime_post_caches", "update_post_caches"],
    settingReaders: [
      "get_option",
      "get_network_option",
      "update_meta_cache",
      "get_transient",
      "set_transient",
    ],
    refusedEffects: [{
      kind: "query",
      refuser: "wpdb::process_fields",
      signal: "wp_load_translations_early",
      text: "a query on $table, which was never sent",
      error: "wpdb found $problem_fields too long or invalid",
    }, {
      kind: "query",
      refuser: "wpdb::query",
      signal: "wp_load_translations_early",
      text: "$query",
      error: "wpdb found invalid characters, and sent nothing",
    }, {
      kind: "http",
      refuser: "WP_Http::request",
      signal: "WP_Error::__construct",
      unless: "$e",
      text: "$url",
      error: "WordPress sent nothing: $message",
    }, {
      kind: "misuse",
      signal: "_doing_it_wrong",
      text: "WordPress objects to $function_name|$function: $message",
    }],
    exits: ["wp_die", "wp_send_json"],
    mayExit: [
      "auth_redirect",
      "check_ajax_referer",
      "dead_db",
      "media_send_to_editor",
      "redirect_post",
      "send_origin_headers",
      "WP_Ajax_Response::send",
    ],
    statusSenders: ["WP_REST_Server::set_status"],
    statusGetters: [{
      method: "WP_REST_Response::get_status",
      caller: "WP_REST_Server::serve_request",
    }],
    statusSetters: [{ classes: ["WP_REST_Response"], method: "set_status", statusAt: [0] }, {
      classes: ["WP_Error"],
      method: "__construct",
      statusAt: [2, "status"],
      defaultStatus: 500,
      isError: true,
    }],
  },
  views: [{
    classes: ["WP_Post"],
    hasMagicMembers: true,
    fields: {
      ID: "ID",
      post_type: "post_type",
      post_status: "post_status",
      post_title: "post_title",
      post_name: "post_name",
      post_content: "post_content",
    },
    restWithout: [],
    quiet: [
      "post_password",
      "post_date_gmt",
      "post_modified_gmt",
      "comment_status",
      "ping_status",
      "guid",
      "filter",
    ],
  }, {
    classes: ["WP_Error"],
    fields: { errors: "errors", error_data: "error_data" },
  }, {
    classes: ["WP_User"],
    hasMagicMembers: true,
    fields: { roles: "roles" },
    members: ["data"],
    states: [{ path: "ID", is: ["0"], state: "no user" }],
    quiet: ["user_pass", "user_activation_key"],
  }, {
    classes: ["WP_Query"],
    fields: {
      query: "query",
      found_posts: "found_posts",
      current_post: "current_post",
      request: "request",
      posts: "posts",
      post: "post",
      query_vars: "query_vars",
    },
    quiet: ["query_vars", "post"],
  }, {
    classes: ["WP_REST_Request"],
    fields: {
      method: "method",
      route: "route",
      URL: "params.URL",
      GET: "params.GET",
      POST: "params.POST",
      JSON: "params.JSON",
      FILES: "params.FILES",
      defaults: "params.defaults",
      body: "body",
      headers: "headers",
    },
    quiet: ["headers"],
  }, {
    classes: ["WP_HTTP_Requests_Response"],
    fields: { status: "response.status_code", url: "response.url", body: "response.body" },
  }, {
    classes: ["WP_HTTP_Response", "WP_REST_Response"],
    fields: { status: "status", data: "data", headers: "headers" },
  }, {
    classes: ["wpdb"],
    isService: true,
    telling: ["last_error"],
    fields: {
      last_error: "last_error",
      last_query: "last_query",
      insert_id: "insert_id",
      prefix: "prefix",
    },
  }],
};
