function docker(...args: string[]): string | undefined {
  try {
    const { success, stdout } = new Deno.Command("docker", { args, stdin: "null" }).outputSync();
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch {
    return undefined;
  }
}

function findImages(): string[] {
  if (docker("info") === undefined) return [];
  const wanted = Deno.env.get("XDBG_TEST_IMAGES") ??
    docker("images", "xdbg-php", "--format", "{{.Repository}}:{{.Tag}}") ?? "";
  return wanted.split(/\s+/).filter((image) => image && docker("image", "inspect", image)).sort();
}

/** The PHP images to test on: XDBG_TEST_IMAGES, or each xdbg-php:*. Empty without an engine. */
export const IMAGES: string[] = findImages();
