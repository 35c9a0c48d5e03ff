apt_install curl fish git tmux zsh
