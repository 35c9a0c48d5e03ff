apt_install git fish tmux
