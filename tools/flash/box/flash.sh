# shellcheck shell=sh
# Usage: survey|install ROOT, where ROOT is a mounted card, or empty for the running box.
#
# A set is a folder in /opt/glimpse/sets, and /opt/glimpse/current is a link to one. The files'
# usual places are links through it, so that a single rename changes them all.
action=$1 root=$2
store=$root/opt/glimpse
places='usr/local/bin/glimpse etc/glimpse/site.glm etc/glimpse/glimpse.toml
	etc/systemd/system/glimpse.service etc/udev/rules.d/60-glimpse.rules'
enabled=etc/systemd/system/multi-user.target.wants/glimpse.service
trial_seconds=7 # Longer than the unit's watchdog.
umask 022

fail() {
	echo "$*" >&2
	exit 1
}

# lives_in_memory FOLDER. An overlay keeps its changes where its upper folder is, and a
# running box that hides that folder is one with a read-only card beneath.
lives_in_memory() {
	case $(stat -f -c %T "$1") in
	tmpfs | ramfs) true ;;
	overlay*)
		upper=$(findmnt -no OPTIONS -T "$1" | sed -n 's/.*upperdir=\([^,]*\).*/\1/p')
		if [ -d "$upper" ]; then lives_in_memory "$upper"; else [ -z "$root" ]; fi
		;;
	*) false ;;
	esac
}

check_folder() {
	folder=$root/$1
	until [ -e "$folder" ] || [ -L "$folder" ]; do folder=$(dirname "$folder"); done
	case $(realpath -m "$folder")/ in
	"$root"/*) ;;
	*) fail "$folder is a link that leads off the card" ;;
	esac
	! lives_in_memory "$folder" ||
		fail "$folder lives in memory, so a restart would undo the flash: turn the overlay file system off first"
	[ -w "$folder" ] || fail "cannot write to $folder: use sudo, and remount it read-write if it is read-only"
}

# survey writes nothing. It prints the free kilobytes, the start of one of the box's programs, and its settings if any.
survey() {
	[ -n "$root" ] || [ -d /run/systemd/system ] || fail "the box does not run systemd"
	program=
	for file in "$root"/usr/bin/* "$root"/bin/* "$root"/sbin/* "$root"/lib/systemd/* "$root"/usr/lib/systemd/*; do
		if [ -f "$file" ] && [ "$(head -c 4 "$file" | tail -c 3)" = ELF ]; then
			case $(realpath "$file") in "$root"/*) program=$file && break ;; esac
		fi
	done
	[ -n "$program" ] || fail "no Linux system here: give the card's root partition, not its boot partition"
	for place in $places $enabled var/lib/glimpse/. opt/glimpse/sets/.; do
		check_folder "$(dirname "$place")"
	done
	df -Pk "$folder" | awk 'NR == 2 { print $4 }'
	head -c 20 "$program"
	if [ -e "$root/etc/glimpse/glimpse.toml" ]; then
		echo
		cat "$root/etc/glimpse/glimpse.toml"
	fi
}

# link TARGET NAME replaces NAME in one step, and waits for the disk.
link() {
	ln -sfn "$1" "$2.new"
	mv -fT "$2.new" "$2"
	sync "$(dirname "$2")"
}

new_set() {
	made=$(mktemp -d "$store/sets/XXXXXXXX")
	chmod 755 "$made"
	echo "sets/${made##*/}"
}

# adopt PLACE makes PLACE a link through the current set, without changing what the box finds there.
adopt() {
	name=${1##*/}
	target=$(dirname "$1" | sed 's,[^/]*,..,g')/opt/glimpse/current/$name
	[ "$(readlink "$root/$1")" != "$target" ] || return 0
	rm -f "$store/current/$name"
	# The package's copy counts too, since the link will hide it.
	for file in "$root/$1" "$root/usr/lib/${1#etc/}" "$root/lib/${1#etc/}" "$root/usr/${1#usr/local/}"; do
		if [ -f "$file" ]; then
			cp -p "$file" "$store/current/$name"
			sync -f "$store"
			break
		fi
	done
	mkdir -p "$(dirname "$root/$1")"
	link "$target" "$root/$1"
}

remove_other_sets() {
	for set in "$store"/sets/*; do
		[ "$set" = "$store/$(readlink "$store/current")" ] || rm -rf "$set"
	done
	sync -f "$store"
}

# starts succeeds if the service becomes ready and stays up.
starts() {
	reload_system && systemctl restart glimpse 2>/dev/null || return
	started=$(systemctl show -p InvocationID glimpse)
	sleep $trial_seconds
	systemctl -q is-active glimpse && [ "$(systemctl show -p InvocationID glimpse)" = "$started" ]
}

roll_back() {
	said=$(journalctl -q -o cat -n 3 -t glimpse --since "@$began" 2>/dev/null || true)
	systemctl stop glimpse || true
	link "$old" "$store/current"
	for place in $places; do
		[ -e "$root/$place" ] || rm "$root/$place"
	done
	reload_system
	if [ -e "$root/$enabled" ]; then
		systemctl start glimpse || fail "neither the new set nor the old one starts: $said"
	else
		rm "$root/$enabled"
	fi
	fail "the new set did not start, so the old one is back: $said"
}

# install reads the new set from standard input, as a tar file with checksums.
install() {
	trap '' HUP PIPE # A box finishes its trial even if the connection drops.
	mkdir -p "$store/sets"
	exec 9<"$store"
	flock -w 60 9 || fail "another flash is at work here"
	remove_other_sets
	trap remove_other_sets EXIT

	new=$(new_set)
	tar -C "$store/$new" -xmo -f -
	(cd "$store/$new" && sha256sum -c SHA256SUMS >/dev/null && rm SHA256SUMS) || fail "the files did not arrive whole"
	[ -e "$store/$new/glimpse.toml" ] || (umask 077 && cat "$root/etc/glimpse/glimpse.toml" >"$store/$new/glimpse.toml")
	make_account "$root"
	give_to_service "$root" "$store/$new/site.glm" "$store/$new/glimpse.toml"

	if [ ! -d "$store/current" ]; then
		old=$(new_set)
		link "$old" "$store/current"
	fi
	old=$(readlink "$store/current")
	for place in $places; do
		adopt "$place"
	done
	mkdir -p "$(dirname "$root/$enabled")"
	link ../glimpse.service "$root/$enabled"
	sync -f "$root/etc" "$store"

	began=$(date +%s)
	link "$new" "$store/current"
	[ -n "$root" ] || starts || roll_back
}

case $action in
survey) survey ;;
install) install ;;
esac
