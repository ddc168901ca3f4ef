import type { Framework } from "./framework.ts";

export const WOOCOMMERCE: Framework = {
  name: "WooCommerce",
  views: [{
    // Products, orders, their items, coupons and customers keep what is not saved yet in `changes`.
    classes: ["WC_Data"],
    fields: { id: "id", changes: "changes", items: "items", meta_data: "meta_data" },
    members: ["data"],
  }, {
    classes: ["WC_Meta_Data"],
    members: ["current_data"],
  }, {
    classes: ["WC_Cart"],
    fields: {
      cart_contents: "cart_contents",
      applied_coupons: "applied_coupons",
      totals: "totals",
    },
  }],
};
