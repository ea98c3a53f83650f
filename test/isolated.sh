#!/bin/sh
# Runs a command with a network (loopback only), shared memory and process table of its own, so
# that a simulator meets no other, and nothing outlives the command.
set -eu
if [ -z "${MDP_NAV_ISOLATED:-}" ]; then
    [ "$(id -u)" = 0 ] && user= || user=--map-root-user
    MDP_NAV_ISOLATED=1 exec unshare $user --net --pid --mount-proc --kill-child "$0" "$@"
fi
mount -t tmpfs tmpfs /dev/shm
# `ip link set lo up multicast on`, without needing iproute2.
python3 -c 'import fcntl, socket, struct
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x1001))'
export GZ_IP=127.0.0.1 ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
"$@"
