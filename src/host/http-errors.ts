import { hint } from "../audience.ts";
import { messageOf } from "../failure.ts";
import { MAX_RESPONSE_HEADER_BYTES } from "./http-request.ts";

/** Why no response came, and what to do about it. */
export function explainHttpError(error: unknown, { host, hostname, protocol }: URL): string {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  const message = messageOf(error).trim().replace(/\.$/, "") || code;
  const insecure = hint("`insecure`", "--insecure");
  if (code === "ECONNREFUSED") {
    return `connection refused by ${host}. Start the server, or check the URL's port.`;
  }
  if (code === "ENOTFOUND" || code.startsWith("EAI_")) {
    return `the name ${hostname} was not found in DNS. Use the address that this machine ` +
      "reaches the app by, such as localhost with the published port.";
  }
  if (/^(ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL)$/.test(code)) {
    return `${host} cannot be reached (${code}). Check the URL and the network.`;
  }
  if (/CERT|SIGNATURE|ISSUER/.test(code) || /certificate/i.test(message)) {
    return `the TLS certificate of ${host} was rejected (${message}). Trust its authority, ` +
      `as \`mkcert -install\` does, or set ${insecure}.`;
  }
  if (
    protocol === "https:" && (/SSL|TLS|EPROTO/.test(code) || /TLS|corrupt message/.test(message))
  ) {
    return `the TLS handshake with ${host} failed (${message}). If the port speaks plain HTTP, ` +
      `use http://; ${insecure} only skips the certificate's check.`;
  }
  if (code === "ECONNRESET" || code === "EPIPE") {
    return `${host} closed or reset the connection before it answered. PHP may have died, or the ` +
      "server is not up yet: see its log.";
  }
  if (code === "HPE_HEADER_OVERFLOW") {
    return `the response's headers exceed ${MAX_RESPONSE_HEADER_BYTES} bytes. Have the app send less.`;
  }
  if (code.startsWith("HPE_")) {
    return `${host} did not answer in valid HTTP (${message}). Check the URL's scheme and port.`;
  }
  return `the request to ${host} failed (${message}). Check the URL and the server.`;
}
