name: Release

on:
  push:
    tags: ["v*"]
  # A trial: everything is built and run, and nothing is published.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version-file: .dvmrc
      - env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
        run: deno task release --repository "$GITHUB_REPOSITORY" ${TAG:+--tag "$TAG"}
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  prove:
    name: Run ${{ matrix.archive }}
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, archive: xdbg-linux-x64.tar.gz }
          - { runner: ubuntu-24.04-arm, archive: xdbg-linux-arm64.tar.gz }
          # setup-php needs Homebrew, which has left Intel Macs. This binary gets no demo.
          - { runner: macos-15-intel, archive: xdbg-macos-x64.tar.gz, php: none }
          - { runner: macos-15, archive: xdbg-macos-arm64.tar.gz }
          - { runner: windows-2025, archive: xdbg-windows-x64.zip }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      ARCHIVE: dist/release/${{ matrix.archive }}
      PROGRAM: dist/unpacked/xdbg${{ endsWith(matrix.archive, '.zip') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      - name: Unpack
        run: |
          mkdir dist/unpacked
          case $ARCHIVE in
            *.zip) unzip "$ARCHIVE" -d dist/unpacked ;;
            *) tar -xzf "$ARCHIVE" -C dist/unpacked ;;
          esac
      - uses: shivammathur/setup-php@v2
        if: matrix.php != 'none'
        with:
          php-version: "8.4"
          coverage: xdebug
      - name: Run the demo, while the machine has no Deno
        if: matrix.php != 'none'
        run: '"$PROGRAM" demo'
      - uses: denoland/setup-deno@v2
        with:
          deno-version-file: .dvmrc
      - name: Check the version and the MCP handshake
        run: deno run -A scripts/prove.ts "$PROGRAM"

  publish:
    needs: [checks, prove]
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" \
            --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"

  tap:
    needs: publish
    if: ${{ !contains(github.ref_name, '-') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.HOMEBREW_TAP || format('{0}/homebrew-tap', github.repository_owner) }}
          token: ${{ secrets.HOMEBREW_TAP_TOKEN }}
          path: tap
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Update the formula
        working-directory: tap
        run: |
          install -D -m 644 ../release/xdbg.rb Formula/xdbg.rb
          git add Formula/xdbg.rb
          git diff --cached --quiet && exit
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com" \
            commit -m "xdbg ${GITHUB_REF_NAME#v}"
          git push
