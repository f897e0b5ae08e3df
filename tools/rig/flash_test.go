//go:build rig

package rig

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// makeSets writes the folders old and new, whose program, model and settings all differ, and a card with the old set copied in by hand.
const makeSets = `
mkdir -p old new
cp "$program" old/glimpse; cp "$program" new/glimpse; echo >>new/glimpse
cp "$models/site.glm" old/site.glm; cp "$models/crops.glm" new/site.glm
echo 'camera.source = "/dev/video0"' >old/glimpse.toml; printf 'camera.source = "/dev/video1"\nfaces.cropped = true' >new/glimpse.toml
rm -rf card/etc card/usr card/opt card/var; mkdir -p card/usr/bin card/usr/local/bin card/etc/glimpse
cp /usr/bin/env card/usr/bin; cp old/glimpse card/usr/local/bin; cp old/site.glm old/glimpse.toml card/etc/glimpse
`

func flashSet(set string) string {
	return fmt.Sprintf("flash --root card --release %[1]s --model %[1]s/site.glm --config %[1]s/glimpse.toml --replace-config", set)
}

// setOn says which set of the folder sets a card holds, and fails on a mixture.
func setOn(t *testing.T, card, sets string) string {
	t.Helper()
	return run(t, `for set in old new; do
		cmp "$2/$set/glimpse" "$1/usr/local/bin/glimpse" >&2 && cmp "$2/$set/site.glm" "$1/etc/glimpse/site.glm" >&2 &&
			cmp "$2/$set/glimpse.toml" "$1/etc/glimpse/glimpse.toml" >&2 && echo $set && exit
	done; exit 1`, card, sets)
}

func prepareSets(t *testing.T, dir string) {
	run(t, `cd "$1"; program=$2 models=$3`+makeSets, dir, built("amd64", "glimpse"), site)
}

func TestKillingFlashLeavesOneWholeSet(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start := func(set string) *exec.Cmd {
		cmd := exec.Command(built("amd64", "glimpse-tools"), strings.Fields(flashSet(set))...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	random, span := rand.New(rand.NewPCG(1, 2)), 200*time.Millisecond
	other := map[string]string{"old": "new", "new": "old"}
	var set string
	var finished int
	for i := range 200 {
		if i%10 == 0 {
			prepareSets(t, dir)
			set = "old"
		}
		cmd := start(other[set])
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		// The span follows the machine's speed, so that kills fall throughout a flash and a quarter come after its switch.
		if now := setOn(t, dir+"/card", dir); now != set {
			set, span, finished = now, span*85/100, finished+1
		} else {
			span = span * 105 / 100
		}
	}
	if err := start(other[set]).Wait(); err != nil || setOn(t, dir+"/card", dir) == set || finished == 0 {
		t.Fatalf("after %d switches, the last flash gave %v", finished, err)
	}
	if models := run(t, `find "$1/card" -name site.glm -type f`, dir); strings.Contains(models, "\n") {
		t.Errorf("old models are left:\n%s", models)
	}
}

func TestACardSurvivesAFullDiskAndPowerCuts(t *testing.T) {
	b := newBox(t)
	prepareSets(t, b.home+"/"+run(t, `mkdir "$1/sets" && echo sets`, b.home))
	b.put(built("amd64", "glimpse"), built("amd64", "glimpse-tools"), "site.glm", "crops.glm")
	b.run("mkdir card; mount -o commit=1 /dev/vdb card; program=glimpse models=." + makeSets + "sync")

	// What the card's file holds while the machine is frozen is what a power cut would leave.
	afterPowerCut := func() string {
		_ = b.qemu.Process.Signal(syscall.SIGSTOP)
		defer func() { _ = b.qemu.Process.Signal(syscall.SIGCONT) }()
		run(t, `cd "$1"; until grep -q 'State:.T' /proc/$2/status; do sleep 0.01; done
			cp card cut; e2fsck -p cut >&2 || [ $? = 1 ]
			rm -rf files; mkdir files; debugfs -R 'rdump / files' cut`, b.home, fmt.Sprint(b.qemu.Process.Pid))
		return setOn(t, b.home+"/files", b.home+"/sets")
	}

	// The second try is told that there is room, as if the disk had filled up after the check.
	expect(t, b.run(`! cat /dev/zero >card/filler 2>/dev/null; truncate -s -2M card/filler
		! ./glimpse-tools `+flashSet("new")+` 2>&1
		mkdir lie; printf '#!/bin/sh\necho; echo card 0 0 999999' >lie/df; chmod +x lie/df
		! PATH=$PWD/lie:$PATH ./glimpse-tools `+flashSet("new")+` 2>&1
		rm card/filler; sync`), "the disk is full", "left stale")
	expect(t, afterPowerCut(), "old")

	done := make(chan error)
	go func() {
		_, err := b.try("./glimpse-tools " + flashSet("new"))
		done <- err
	}()
	for cuts := 1; ; cuts++ {
		select {
		case <-time.After(250 * time.Millisecond):
			afterPowerCut()
		case err := <-done:
			if err != nil {
				t.Fatal(err)
			}
			expect(t, afterPowerCut(), "new")
			t.Logf("%d power cuts", cuts)
			return
		}
	}
}

func TestARunningBoxRollsBack(t *testing.T) {
	b := newBox(t)
	// Only the box can know that it has no such pin.
	const good, bad = "camera.source = '/dev/video0'\n", "camera.source = '/dev/video0'\nfaces.cropped = true\nlamps.known = 'GPIO99'\n"
	refused := func() {
		t.Helper()
		_, err := output(b.flashCommand("crops.glm", bad))
		expect(t, fmt.Sprint(err), "the old one is back", "GPIO99", "left stale: box")
	}
	holdsTheGoodSet := func() {
		t.Helper()
		b.run(`systemctl -q is-active glimpse; cmp site.glm /etc/glimpse/site.glm; test "$(cat /etc/glimpse/revoked.txt)" = 7`)
	}
	refused()
	b.run(`test -z "$(find /etc /opt /usr/local -name 'glimpse*' ! -type d -o -name site.glm)"`)

	b.put("site.glm")
	b.flash("site.glm", good)
	b.await(`ls -l /proc/$(pidof glimpse)/fd | grep -q video0`)
	b.run("echo 7 >/etc/glimpse/revoked.txt")
	refused()
	holdsTheGoodSet()
	b.run(`test "$(find /opt -name site.glm | wc -l)" = 1; sync`)

	// The power fails while a flash is writing.
	flash := b.flashCommand("site.glm", good+"name = 'new'")
	if err := flash.Start(); err != nil {
		t.Fatal(err)
	}
	b.await(`test "$(ls /opt/glimpse/sets | wc -l)" = 2 || grep -q new /etc/glimpse/glimpse.toml`)
	b.cutPower()
	_ = flash.Wait()
	b.boot("rw")
	holdsTheGoodSet()
}

func TestFlashRefusesARootInMemory(t *testing.T) {
	card, err := os.MkdirTemp("/dev/shm", "card") //nolint:usetesting // It must be in memory.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(card)
	_, err = shell(`mkdir "$2/bin"; cp /usr/bin/env "$2/bin"; "$1" flash --root "$2"`, built("amd64", "glimpse-tools"), card)
	expect(t, fmt.Sprint(err), "lives in memory")
}
