apt_install tmux iproute2 util-linux
# The real Claude Code and Codex, at the versions that the benchmark pins.
mapfile -t agents < <(grep -oE '@(anthropic-ai/claude-code|openai/codex)@[0-9.]+' test/bench/install-peers.sh)
npm_install "${agents[@]}"
