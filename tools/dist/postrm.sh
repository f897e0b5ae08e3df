#!/bin/sh
set -eu
# Purging erases the model and the record, which are personal data, unless flash took the box over.
if [ "$1" = purge ] && [ ! -e /opt/glimpse/current/glimpse ]; then
	rm -rf /etc/glimpse /var/lib/glimpse /etc/systemd/system/multi-user.target.wants/glimpse.service
fi
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
fi
