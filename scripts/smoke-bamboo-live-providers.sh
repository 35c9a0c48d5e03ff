#!/bin/sh
# Runs one small, verified task on each Bamboo provider that has a key. It makes real, paid requests.
# Keys come from the environment and from .pandacode/bamboo/live.env; PANDO names the binary.
set -eu

pando="${PANDO:-pando}"
if [ -f .pandacode/bamboo/live.env ]; then
  while IFS='=' read -r name value || [ -n "$name" ]; do
    value=$(printf %s "$value" | tr -d "\r\"'")
    case "$name" in *[!A-Z_]* | "") ;; *) [ -z "$value" ] || export "$name=$value" ;; esac
  done <.pandacode/bamboo/live.env
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0
failed=0
for provider in deepseek xiaomi kimi zhipu minimax qwen stepfun; do
  mkdir "$work/$provider"
  if ! "$pando" bamboo doctor --cd "$work/$provider" --provider "$provider" >/dev/null; then
    echo "skipped  $provider (no key)"
  elif "$pando" bamboo exec --cd "$work/$provider" --provider "$provider" --permission limited --max-steps 8 \
    --task "Create hello.txt with the one line: hello" --verify "grep -qx hello hello.txt" --json >"$work/reply.json" &&
    grep -q '"status": "success"' "$work/reply.json"; then
    echo "passed   $provider"
    passed=$((passed + 1))
  else
    echo "FAILED   $provider $(grep -m1 '"message"' "$work/reply.json" || true)"
    failed=$((failed + 1))
  fi
done
[ "$passed" -gt 0 ] && [ "$failed" -eq 0 ]
