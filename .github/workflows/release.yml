name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  binaries:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: macos-x64, runner: macos-15-intel }
          - { target: macos-arm64, runner: macos-15 }
          - { target: windows-x64, runner: windows-2025, suffix: .exe }
          - { target: windows-arm64, runner: windows-11-arm, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      IVRALO_BIN: dist/release/ivralo-${{ matrix.target }}${{ matrix.suffix }}
      IVRALO_SANDBOXED_BIN: dist/release/ivralo-sandboxed-${{ matrix.target }}${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task compile --target ${{ matrix.target }}
      - name: Test the binaries from outside
        run: deno task ${{ runner.os == 'Windows' && 'test:portable' || 'test' }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/release/

  publish:
    needs: binaries
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: actions/download-artifact@v5
        with:
          path: dist/release
          merge-multiple: true
      - name: Add the archives, and one list of checksums for all
        run: |
          deno task package
          deno task package --profile sandboxed
      - run: gh release create "$GITHUB_REF_NAME" dist/release/* --draft --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
