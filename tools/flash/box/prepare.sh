#!/bin/sh
# What a box needs besides its files. This is the start of both flash's script and the package's.
set -eu
PATH=$PATH:/usr/sbin:/sbin

# make_account ROOT gives the system under ROOT, which is empty for the running one, the service's user and folders.
make_account() {
	mkdir -p "$1/etc/glimpse" "$1/var/lib/glimpse"
	if ! grep -qs '^glimpse:' "$1/etc/passwd"; then
		touch "$1/etc/passwd" "$1/etc/group"
		for group in glimpse video dialout gpio i2c; do
			groupadd ${1:+--prefix "$1"} --system --force $group
		done
		useradd ${1:+--prefix "$1"} --system --no-log-init --no-create-home --home-dir /var/lib/glimpse \
			--shell /usr/sbin/nologin --gid glimpse --groups video,dialout,gpio,i2c glimpse
	fi
	chmod 700 "$1/var/lib/glimpse"
	give_to_service "$1" "$1/var/lib/glimpse"
}

# give_to_service ROOT FILE... Only root can, and otherwise the unit does it when it starts.
give_to_service() {
	owner=$(grep '^glimpse:' "$1/etc/passwd" | cut -d: -f3,4)
	shift
	[ "$(id -u)" != 0 ] || chown "$owner" "$@"
}

# reload_system makes a running box read the unit and the device rules again.
reload_system() {
	systemctl daemon-reload
	if udevadm control --reload 2>/dev/null; then
		udevadm trigger --settle --subsystem-match=gpio --subsystem-match=i2c-dev
	fi
}
