#!/bin/sh
# What npm and Bun install as `pando` and `pandacode`. Neither lets a package from git build as it installs, so the first
# run compiles the binary.
set -e
root=$(readlink -f "$0")
root=${root%/scripts/*}
if [ ! -x "$root/dist/pando" ] || [ ! -e "$root/dist/pandacode" ]; then
  echo "pando: compiling, once…" >&2
  if [ "$(bun --version 2>/dev/null)" = 1.5.0 ]; then bun=bun; elif command -v npx >/dev/null; then bun="npx -y bun@1.5.0"; else bun="bunx bun@1.5.0"; fi
  # In a copy, because Bun runs no macros from inside a node_modules folder.
  cache="${XDG_CACHE_HOME:-$HOME/.cache}"
  mkdir -p "$cache" "$root/dist"
  work=$(mktemp -d "$cache/pando-build.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  (cd "$root" && cp -R package.json bun.lock bunfig.toml tsconfig.json build.ts src web filters scripts "$work")
  (cd "$work" && $bun run compile </dev/null >&2)
  mv "$work/dist/pando" "$root/dist/pando.$$"
  mv "$root/dist/pando.$$" "$root/dist/pando"
  ln -sf pando "$root/dist/pandacode"
  rm -rf "$work"
fi
case "${0##*/}" in
pandacode) exec "$root/dist/pandacode" "$@" ;;
*) exec "$root/dist/pando" "$@" ;;
esac
