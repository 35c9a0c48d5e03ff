apt_install tmux iproute2 util-linux
# The real Claude Code and Codex, at the versions that the benchmark pins.
mapfile -t agents < <(grep -oE '@(anthropic-ai/claude-code|openai/codex)@[0-9.]+' test/bench/install-peers.sh)
npm_install "${agents[@]}"

# The Temporal example's server and packages.
[ -x "$CI_TOOLS/temporal/bin/temporal" ] || micromamba create -y -q -p "$CI_TOOLS/temporal" -c conda-forge temporalio-cli
ln -sf "$CI_TOOLS/temporal/bin/temporal" "$CI_TOOLS/bin/temporal"
mkdir -p "$CI_TOOLS/temporal-example"
cp examples/temporal/package.json "$CI_TOOLS/temporal-example/"
npm install --prefix "$CI_TOOLS/temporal-example" --no-audit --no-fund --loglevel error
