//go:build rig

package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A box is a virtual machine with its own copy of the disk, and a blank card as /dev/vdb.
// The ssh on its environment's PATH knows it as "box".
type box struct {
	t           *testing.T
	image, home string
	qemu        *exec.Cmd
}

func newBox(t *testing.T) *box {
	t.Parallel()
	b := &box{t: t, image: os.Getenv("GLIMPSE_VM"), home: t.TempDir()}
	if b.image == "" {
		t.Skip("GLIMPSE_VM is not set")
	}
	run(t, `cp --sparse=always "$1/disk" "$2" && mke2fs -q -t ext4 -m 0 "$2/card" 48M
		printf '#!/bin/sh\nexec %s -F %s "$@"\n' "$(command -v ssh)" "$2/config" >"$2/ssh" && chmod +x "$2/ssh"`, b.image, b.home)
	t.Cleanup(func() {
		if t.Failed() {
			journal, _ := b.try("journalctl -q -n 30 -u glimpse; dmesg | tail")
			console, _ := shell(`tail -n 30 "$1/console"`, b.home)
			t.Logf("journal:\n%s\nconsole:\n%s", journal, console)
		}
		b.cutPower()
	})
	b.boot("rw")
	return b
}

// boot starts the box with its root mounted "rw" or "ro".
func (b *box) boot(mode string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()
	config := fmt.Sprintf(`Host box
HostName 127.0.0.1
Port %d
User root
IdentityFile %s/key
StrictHostKeyChecking no
UserKnownHostsFile /dev/null
BatchMode yes
LogLevel error
ConnectTimeout 60
ServerAliveInterval 60
ControlMaster auto
ControlPersist 60
ControlPath %s/%%p
`, port, b.image, b.home)
	if err := os.WriteFile(b.home+"/config", []byte(config), 0o600); err != nil {
		b.t.Fatal(err)
	}
	_ = os.Remove(b.home + "/console") // That of an earlier boot, if any.
	b.qemu = exec.Command("qemu-system-x86_64", "-nodefaults", "-display", "none", "-m", "768", "-cpu", "Nehalem",
		"-icount", "shift=1", // The box's clock counts instructions, so a busy host cannot trip its watchdog.
		"-kernel", b.image+"/kernel", "-initrd", b.image+"/initrd", "-serial", "file:console",
		"-append", "console=ttyS0 quiet mitigations=off net.ifnames=0 no_timer_check cryptomgr.notests "+mode,
		"-drive", "file=disk,format=raw,if=virtio", "-drive", "file=card,format=raw,if=virtio",
		"-nic", fmt.Sprintf("user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:%d-:22", port))
	b.qemu.Dir, b.qemu.Stderr = b.home, os.Stderr
	b.qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := b.qemu.Start(); err != nil {
		b.t.Fatal(err)
	}
	// Connecting before the box is up would wait out TCP's retries.
	run(b.t, `timeout $2 sh -c 'until grep -qs login: "$0"; do sleep 1; done' "$1/console"`, b.home, fmt.Sprint(patience.Seconds()))
	b.await("systemctl -q is-active multi-user.target")
}

func (b *box) cutPower() {
	if b.qemu != nil {
		_ = b.qemu.Process.Kill()
		_ = b.qemu.Wait()
	}
}

// try runs a script as the box's root, in the folder /srv.
func (b *box) try(script string) (string, error) {
	return output(exec.Command(b.home+"/ssh", "box", "set -e; cd /srv\n"+script))
}

func (b *box) run(script string) string {
	b.t.Helper()
	out, err := b.try(script)
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return out
}

// await repeats a script until it succeeds.
func (b *box) await(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		if _, err := b.try(script); err == nil {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s: %v", script, err)
		}
	}
}

// put copies files, named from the site's folder, into /srv.
func (b *box) put(paths ...string) {
	b.t.Helper()
	for _, path := range paths {
		run(b.t, `"$1/ssh" box "cat >/srv/$3 && chmod 755 /srv/$3" <"$2"`, b.home, path, filepath.Base(path))
	}
}

// flashCommand installs a model and settings over ssh.
func (b *box) flashCommand(model, settings string) *exec.Cmd {
	if err := os.WriteFile(b.home+"/glimpse.toml", []byte(settings), 0o600); err != nil {
		b.t.Fatal(err)
	}
	cmd := exec.Command(built("amd64", "glimpse-tools"), "flash", "--ssh", "box", "--release", checkout+"/dist",
		"--model", filepath.Join(site, model), "--config", b.home+"/glimpse.toml", "--replace-config")
	cmd.Env = append(os.Environ(), "PATH="+b.home+":"+os.Getenv("PATH"))
	return cmd
}

func (b *box) flash(model, settings string) {
	b.t.Helper()
	if _, err := output(b.flashCommand(model, settings)); err != nil {
		b.t.Fatal(err)
	}
}

// An edge is a GPIO line's change of level.
type edge struct {
	seconds     float64
	line, level int
}

// edges returns every change since the last call.
func (b *box) edges() []edge {
	var all []edge
	for record := range strings.Lines(b.run("sed -n 's/.* \\([0-9.]*\\): .*: level /\\1 /p' /sys/kernel/tracing/trace; echo >/sys/kernel/tracing/trace")) {
		var e edge
		if _, err := fmt.Sscan(record, &e.seconds, &e.line, &e.level); err != nil {
			b.t.Fatalf("%q: %v", record, err)
		}
		all = append(all, e)
	}
	return all
}
