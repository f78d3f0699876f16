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
          # `manylinux2014` is glibc 2.17, which CentOS 7 has.
          - platform: linux-x64
            target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            compatibility: manylinux2014
            image: centos:7
          - platform: linux-x64-musl
            target: x86_64-unknown-linux-musl
            runner: ubuntu-24.04
            compatibility: musllinux_1_2
            image: alpine:3
          - platform: linux-arm64
            target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            compatibility: manylinux2014
            image: centos:7
          - platform: linux-arm64-musl
            target: aarch64-unknown-linux-musl
            runner: ubuntu-24.04-arm
            compatibility: musllinux_1_2
            image: alpine:3
          - platform: darwin-x64
            target: x86_64-apple-darwin
            runner: macos-26-intel
          - platform: darwin-arm64
            target: aarch64-apple-darwin
            runner: macos-26
          - platform: win32-x64
            target: x86_64-pc-windows-msvc
            runner: windows-2025
            ending: .exe
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/coldstart${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          rustup default 1.95
          python -m pip install maturin==1.17.0
          test "$RUNNER_OS" != Linux || python -m pip install ziglang==0.15.2
      - name: Gather the licence notices
        run: python packaging/notices.py --target "$TARGET"
      - name: Add the notice of musl, which is linked in
        if: endsWith(matrix.target, '-musl')
        run: cp "$(python -c 'import ziglang; print(ziglang.__path__[0])')/lib/libc/musl/COPYRIGHT" LICENSE-MUSL.txt
      # Zig links against the C library that is asked for, whichever the runner has.
      - name: Build the wheel, and with it the binary
        env:
          COMPATIBILITY: ${{ matrix.compatibility }}
        run: maturin build --release --target "$TARGET" --out dist ${COMPATIBILITY:+--zig --compatibility "$COMPATIBILITY"}
      - name: Run it on this repository
        run: |
          test "$GITHUB_REF_TYPE" != tag || test "v$("$BINARY" --version)" = "$GITHUB_REF_NAME"
          "$BINARY" find Tokeniser | grep src/text/terms.rs
          "$BINARY" stop
      - name: Run it with the C library that it was built for
        if: matrix.image
        env:
          IMAGE: ${{ matrix.image }}
        run: |
          docker run --rm --volume "$PWD/$BINARY:/coldstart:ro" --volume "$PWD/src:/src:ro" "$IMAGE" \
            /coldstart find Tokeniser --root /src | grep text/terms.rs
      - name: Pack
        run: |
          python packaging/npm/pack.py "$BINARY" --platform "$PLATFORM" --out dist
          # One copy of the package that serves all platforms is enough.
          test "$PLATFORM" = linux-x64 || rm -f dist/coldstart-bin-[0-9]*.tgz
          mkdir coldstart
          cp "$BINARY" README.md LICENSE* coldstart/
          "$BINARY" man > coldstart/coldstart.1
          for shell in bash zsh fish powershell; do
            "$BINARY" completions "$shell" > "coldstart/completions.$shell"
          done
          tar -czf "dist/coldstart-$PLATFORM.tar.gz" coldstart
      - uses: actions/upload-artifact@v7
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
      - uses: actions/download-artifact@v8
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
