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

/** Removes a folder that a container has written to. Only a container can give root's files back. */
export async function removeMounted(folder: string): Promise<void> {
  try {
    await Deno.remove(folder, { recursive: true });
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied) || !IMAGES[0]) throw error;
    const options = ["--rm", "--network", "none", "-v", `${folder}:/mounted`];
    docker("run", ...options, IMAGES[0], "find", "/mounted", "-mindepth", "1", "-delete");
    await Deno.remove(folder, { recursive: true });
  }
}
