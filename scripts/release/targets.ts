export interface Target {
  readonly system: "linux" | "macos" | "windows";
  readonly cpu: "x64" | "arm64";
  /** Its name to `deno compile`. */
  readonly triple: string;
}

export const TARGETS: readonly Target[] = [
  { system: "linux", cpu: "x64", triple: "x86_64-unknown-linux-gnu" },
  { system: "linux", cpu: "arm64", triple: "aarch64-unknown-linux-gnu" },
  { system: "macos", cpu: "x64", triple: "x86_64-apple-darwin" },
  { system: "macos", cpu: "arm64", triple: "aarch64-apple-darwin" },
  { system: "windows", cpu: "x64", triple: "x86_64-pc-windows-msvc" },
];

export function programName({ system }: Target): string {
  return system === "windows" ? "xdbg.exe" : "xdbg";
}

/** It holds no version, so that a link to the latest release's archive never changes. */
export function archiveName({ system, cpu }: Target): string {
  return `xdbg-${system}-${cpu}.${system === "windows" ? "zip" : "tar.gz"}`;
}

export function mcpbName({ system, cpu }: Target): string {
  return `xdbg-${system}-${cpu}.mcpb`;
}

const ELF_CPUS = { x64: 0x3E, arm64: 0xB7 };
const MACH_O_CPUS = { x64: 0x01000007, arm64: 0x0100000C };
const PE_CPUS = { x64: 0x8664, arm64: 0xAA64 };

/** Whether the file's header says that it is a program for that system and CPU. */
export function isProgramFor({ system, cpu }: Target, file: Uint8Array): boolean {
  const view = new DataView(file.buffer, file.byteOffset, file.byteLength);
  const word = (at: number): number => at + 4 <= file.length ? view.getUint32(at, true) : 0;
  const half = (at: number): number => word(at) & 0xFFFF;
  if (system === "linux") return word(0) === 0x464C457F && half(18) === ELF_CPUS[cpu];
  if (system === "macos") return word(0) === 0xFEEDFACF && word(4) === MACH_O_CPUS[cpu];
  const header = word(0x3C);
  return half(0) === 0x5A4D && word(header) === 0x4550 && half(header + 4) === PE_CPUS[cpu];
}
