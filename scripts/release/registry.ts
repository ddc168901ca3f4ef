// @ts-types="@modelcontextprotocol/sdk/validation/ajv"
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { Failure, messageOf } from "../../src/failure.ts";
import { DESCRIPTION, downloadOf, homeOf, type Release } from "./release.ts";
import { mcpbName, TARGETS } from "./targets.ts";

const SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const DOWNLOAD_MS = 60_000;

/** The release's `server.json`, which describes it to the MCP registry. */
export function serverJson(release: Release, checksums: string): string {
  const packages = TARGETS.map((target) => {
    const { url, sha256 } = downloadOf(release, checksums, mcpbName(target));
    return {
      registryType: "mcpb",
      identifier: url,
      fileSha256: sha256,
      transport: { type: "stdio" },
    };
  });
  const server = {
    $schema: SCHEMA,
    name: `io.github.${release.repository}`,
    title: "xdbg",
    description: DESCRIPTION,
    version: release.version,
    repository: { url: homeOf(release), source: "github" },
    packages,
  };
  return `${JSON.stringify(server, null, 2)}\n`;
}

/** Fails unless the text fits the registry's schema, which is downloaded from `schemaUrl`. */
export async function checkServerJson(text: string, schemaUrl = SCHEMA): Promise<void> {
  const schema = await fetch(schemaUrl, { signal: AbortSignal.timeout(DOWNLOAD_MS) })
    .then((response) => response.json())
    .catch((error) => {
      throw new Failure(
        `Cannot check server.json: ${schemaUrl} gave no schema (${messageOf(error)}). Try again.`,
      );
    });
  const { errorMessage } = new AjvJsonSchemaValidator().getValidator(schema)(JSON.parse(text));
  if (errorMessage) {
    throw new Failure(`Cannot release: server.json does not fit its schema: ${errorMessage}.`);
  }
}
