#!/bin/sh
# What npm and Bun install as `pando` and `pandacode`. Neither lets a package from git build as it installs, so the first
# run compiles the binary.
set -e
root=$(readlink -f "$0")
root=${root%/scripts/*}
if [ ! -x "$root/dist/pando" ] || [ ! -e "$root/dist/pandacode" ]; then
  echo "pando: compiling, once…" >&2
  if [ "$(bun --version 2>/dev/null)" = 1.5.0 ]; then bun=bun; elif command -v npx >/dev/null; then bun="npx -y bun@1.5.0"; else bun="bunx bun@1.5.0"; fi
  (cd "$root" && $bun run compile </dev/null >&2 && ln -sf pando dist/pandacode)
fi
case "${0##*/}" in
pandacode) exec "$root/dist/pandacode" "$@" ;;
*) exec "$root/dist/pando" "$@" ;;
esac
