# shellcheck shell=sh
[ "$1" = configure ] || exit 0
make_account ""
if [ ! -e /etc/glimpse/glimpse.toml ]; then
	install -o glimpse -g glimpse -m 600 /usr/share/glimpse/glimpse.toml /etc/glimpse
fi
# An upgrade leaves the service as enabled or disabled as it was.
if [ -z "${2-}" ] && command -v systemctl >/dev/null; then
	systemctl -q enable glimpse
fi
if [ -d /run/systemd/system ]; then
	reload_system
	systemctl try-restart glimpse || echo "glimpse did not start again: see journalctl -u glimpse" >&2
fi
