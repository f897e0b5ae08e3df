//go:build rig

package rig

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

func TestThePackageInstallsRunsAndUpgrades(t *testing.T) {
	b := newBox(t)
	run(t, `cp "$1"/dist/*_amd64.deb "$2/glimpse.deb"`, checkout, b.home)
	b.put(b.home+"/glimpse.deb", "site.glm", "walk.mjpeg")
	b.run("dpkg -i glimpse.deb; install -m 600 site.glm /etc/glimpse; systemctl start glimpse; systemctl -q is-enabled glimpse")
	b.await(`ls -l /proc/$(pidof glimpse)/fd | grep -q video0`)
	expect(t, b.run("glimpse-tools inspect site.glm; glimpse run --model site.glm --source walk.mjpeg"), named())

	b.run(`echo '# mine' >>/etc/glimpse/glimpse.toml; before=$(pidof glimpse); dpkg -i glimpse.deb
		grep -q '# mine' /etc/glimpse/glimpse.toml; cmp site.glm /etc/glimpse/site.glm
		systemctl -q is-active glimpse; test "$(pidof glimpse)" != $before`)
	if journal := b.run("journalctl -q -t glimpse"); strings.Contains(journal, "is lost") {
		t.Errorf("the service could not read vivid:\n%s", journal)
	}
	b.run("dpkg --purge glimpse; test ! -e /etc/glimpse; ! pidof glimpse")
}

func TestACloneInstalls(t *testing.T) {
	t.Parallel()
	expect(t, run(t, `git clone -q "file://$1" "$2/clone"; make -s -C "$2/clone" install PREFIX="$2/my prefix"; rm -rf "$2/clone"
		PATH="$2/my prefix/bin:$PATH"; glimpse-tools pack photos ${METHOD-} -o "$2/site.glm"; glimpse run --model "$2/site.glm" --source walk.mjpeg`,
		checkout, t.TempDir()), named())
}

func TestEachArchitectureGivesTheSameNames(t *testing.T) {
	t.Parallel()
	const script = `$1 "$2" identify --model crops.glm --cropped crops/*/0.png; $1 "$2" identify --model site.glm photos/*/1.png
		$1 "$2" run --model site.glm --source walk.mjpeg`
	want := strings.Split(run(t, script, "env", built("amd64", "glimpse")), "\n")
	expect(t, want[len(want)-1], named())
	for arch, emulator := range map[string]string{"amd64": "env", "arm64": "qemu-aarch64-static", "armv7": "qemu-arm-static"} {
		if arch != "amd64" {
			run(t, `make -C "$1" dist-linux-$2`, checkout, arch)
		}
		checkProgram(t, built(arch, "glimpse"))
		got := strings.Split(run(t, script, emulator, built(arch, "glimpse")), "\n")
		if len(got) != len(want) {
			t.Fatalf("%s gave %q, not %q", arch, got, want)
		}
		for i := range got {
			if a, b := readResult(t, got[i]), readResult(t, want[i]); a.Name != b.Name || math.Abs(a.Score-b.Score) > 0.01 {
				t.Errorf("%s gave %s, not %s", arch, got[i], want[i])
			}
		}
	}

	// An arm64 card gets the arm64 program, out of the release's archive.
	card := t.TempDir()
	expect(t, run(t, `mkdir -p "$2/usr/bin"; cp "$3" "$2/usr/bin/env"; "$1/out/linux-amd64/glimpse-tools" flash --root "$2" --release "$1/dist"
		qemu-aarch64-static "$2/usr/local/bin/glimpse" run --model "$2/etc/glimpse/site.glm" --source walk.mjpeg
		grep -q '^gpio:.*glimpse' "$2/etc/group"; test "$(stat -L -c %u "$2/etc/glimpse/site.glm")" = "$(grep ^glimpse "$2/etc/passwd" | cut -d: -f3)"`,
		checkout, card, built("arm64", "glimpse")), "(arm64)", named())
}

type result struct {
	Name  string
	Score float64
}

func readResult(t *testing.T, line string) (r result) {
	if err := json.Unmarshal([]byte(line), &r); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return r
}

func checkProgram(t *testing.T, path string) {
	const limit = 12_000_000
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	summary := fmt.Sprintf("%s has %d bytes", path, info.Size())
	if info.Size() > limit || file.Section(".interp") != nil {
		t.Errorf("%s, and must be static and within %d", summary, limit)
	}
	t.Log(summary)
}
