#!/bin/sh
set -eu
# Stopping needs the program, which releases the relay. A box that flash took over has its own.
if [ "$1" = remove ] && [ -d /run/systemd/system ] && [ ! -e /opt/glimpse/current/glimpse ]; then
	systemctl stop glimpse
fi
