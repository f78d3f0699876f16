# Builds the binary, its wheel and its npm packages for each platform. A tag also gets a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux image, since its C library is the least that the binary then needs.
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: windows-2025, platform: win32-x64, ending: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: target/release/coldstart${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
          python -m pip install 'maturin>=1.9,<2'
      - name: Build the wheel, and with it the binary
        run: maturin build --release --out dist
      - name: Run it on this repository
        run: |
          test "$GITHUB_REF_TYPE" != tag || test "v$("$BINARY" --version)" = "$GITHUB_REF_NAME"
          "$BINARY" find Tokeniser | grep src/text/terms.rs
          "$BINARY" stop
      - name: Pack
        run: |
          python packaging/npm/pack.py "$BINARY" --platform "$PLATFORM" --out dist
          # One copy of the package that serves all platforms is enough.
          test "$PLATFORM" = linux-x64 || rm -f dist/coldstart-bin-[0-9]*.tgz
          mkdir coldstart
          cp "$BINARY" README.md LICENSE coldstart/
          "$BINARY" man > coldstart/coldstart.1
          for shell in bash zsh fish powershell; do
            "$BINARY" completions "$shell" > "coldstart/completions.$shell"
          done
          tar -czf "dist/coldstart-$PLATFORM.tar.gz" coldstart
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./* ../SHA256SUMS
