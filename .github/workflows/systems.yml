# The installer and the tests on real systems. docs/platforms.md says whether it has run.
name: Systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  installer:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, windows-11-arm, macos-15, macos-15-intel, ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      # With no uv and no Python set up: the installer must get its own. It fails unless it can judge.
      - name: Install, upgrade and remove on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: |
          call installer\install.cmd < nul || exit /b 1
          call installer\install.cmd < nul || exit /b 1
          "%LOCALAPPDATA%\Programs\memeveil\bin\memeveil" doctor || exit /b 1
          call installer\remove.cmd < nul || exit /b 1
          if exist "%LOCALAPPDATA%\Programs\memeveil" exit /b 1
      - name: The same for a family on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: |
          (echo 4921) > pin.txt
          call installer\install.cmd --family < pin.txt || exit /b 1
          call installer\install.cmd --family < nul || exit /b 1
          call installer\remove.cmd --family < nul || exit /b 1
      - name: Install, upgrade and remove on macOS and Linux
        if: runner.os != 'Windows'
        run: |
          sh installer/install.sh
          sh installer/install.sh
          ~/.local/bin/memeveil doctor
          sh installer/install.sh --remove < /dev/null
          test ! -e ~/.local/lib/memeveil
      - name: The same for a family on macOS and Linux
        if: runner.os != 'Windows'
        run: |
          echo 4921 | sudo sh installer/install.sh --family
          sudo sh installer/install.sh --family
          sudo sh installer/install.sh --family --remove < /dev/null

  daemon-tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: windows-2025, python: "3.12" }
          - { runner: windows-11-arm, python: cpython-3.12-windows-x86_64-none }
          - { runner: macos-15, python: "3.12" }
          - { runner: macos-15-intel, python: "3.12" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - run: uv pip install --only-binary opencv-python-headless --editable ".[test-daemon]"
      - run: memeveil selftest
      - run: python -m pytest -q

  whole-check:
    runs-on: ubuntu-24.04
    # Ubuntu's Chromium and Firefox are snaps, which the tests cannot drive.
    container:
      image: python:3.11-bookworm
      options: --privileged --shm-size 2g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: python3 installer/check.py
      - run: python3 installer/release.py
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
