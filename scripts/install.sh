#!/bin/sh
# Installs xdbg's release binary for this machine, after checking it against the release's checksums.
#
#   XDBG_VERSION       The release, such as 1.2.0 (default: the latest)
#   XDBG_INSTALL_DIR   Where xdbg goes (default: ~/.local/bin)
#   XDBG_REPOSITORY    OWNER/NAME on GitHub (a release's copy of this script has its own filled in)
#   XDBG_RELEASES_URL  A mirror of https://github.com/OWNER/NAME/releases
set -eu

die() { printf 'Cannot install xdbg: %s\n' "$*" >&2 && exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

archive_name() {
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=macos ;;
    *) die "this script does not know $(uname -s). On Windows, unpack xdbg-windows-x64.zip from the release." ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) die "there is no binary for $(uname -m). Use an x86-64 or arm64 machine." ;;
  esac
  # Under Rosetta, an arm64 Mac says x86_64.
  if [ "$system" = macos ] && [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then cpu=arm64; fi
  echo "xdbg-$system-$cpu.tar.gz"
}

release_url() {
  repository=${XDBG_REPOSITORY:-}
  [ -n "$repository${XDBG_RELEASES_URL:-}" ] || die "no repository is named. Set XDBG_REPOSITORY to OWNER/NAME."
  releases=${XDBG_RELEASES_URL:-https://github.com/$repository/releases}
  case ${XDBG_VERSION:-latest} in
    latest) echo "$releases/latest/download" ;;
    *) echo "$releases/download/v${XDBG_VERSION#v}" ;;
  esac
}

download() {
  if has curl; then
    curl -fsSL -o "$2" "$1"
  elif has wget; then
    wget -q -O "$2" "$1"
  else
    die "there is neither curl nor wget. Install one."
  fi || die "$1 could not be downloaded. Check the network and XDBG_VERSION."
}

sha256() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi | awk '{ print $1 }'
}

main() {
  archive=$(archive_name)
  url=$(release_url)
  folder=${XDBG_INSTALL_DIR:-$HOME/.local/bin}
  # Staged beside its place: the last step is then atomic, and /tmp may forbid running programs.
  stage=$(mkdir -p "$folder" && mktemp -d "$folder/.xdbg.XXXXXX") ||
    die "$folder is not writable. Set XDBG_INSTALL_DIR to a folder that is."
  trap 'rm -rf "$stage"' EXIT
  trap 'exit 130' INT TERM HUP

  download "$url/checksums.txt" "$stage/checksums.txt"
  expected=$(awk -v name="$archive" '$2 == name { print $1 }' "$stage/checksums.txt")
  [ -n "$expected" ] || die "the release lists no $archive. Choose another with XDBG_VERSION."
  download "$url/$archive" "$stage/$archive"
  [ "$(sha256 <"$stage/$archive")" = "$expected" ] ||
    die "$archive does not match its checksum. Nothing was changed; try again."
  tar -xzf "$stage/$archive" -C "$stage" xdbg
  version=$("$stage/xdbg" --version </dev/null) ||
    die "the binary does not start here. Nothing was changed. On Linux it needs glibc, which Alpine lacks."
  mv -f "$stage/xdbg" "$folder/xdbg"

  echo "Installed $version as $folder/xdbg."
  case :$PATH: in *:"$folder":*) ;; *) echo "Add $folder to your PATH." ;; esac
}

# Last, so that a download of this script that was cut short runs nothing.
main
