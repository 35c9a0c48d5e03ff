# For the example clients. The real claude and codex, and what isolates them, come from executor.sh.
command -v python3 >/dev/null || apt_install python3
command -v go >/dev/null || apt_install golang-go
