import type { PortHolder } from "../../host/port-holder.ts";
import type { Place } from "../../project/place.ts";

/** Something that happened between calls, or beside one. The next result tells of it. */
export type Notice =
  | {
    readonly kind: "detachedEarlier" | "endedEarlier";
    readonly run: number;
    readonly pausedAt: Place | undefined;
  }
  | { readonly kind: "idleDetached"; readonly run: number; readonly minutes: number }
  | { readonly kind: "listenExpired"; readonly minutes: number }
  | { readonly kind: "portMissed"; readonly port: number }
  | { readonly kind: "privatePort"; readonly port: number; readonly holder: PortHolder | undefined }
  | { readonly kind: "peerRefused"; readonly address: string }
  | { readonly kind: "proxyGaveUp"; readonly status: number }
  | { readonly kind: "badSetting"; readonly problem: string };
