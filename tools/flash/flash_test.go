//go:build linux

package flash

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"glimpse/firmware/settings"
	"glimpse/model"
	"glimpse/model/finder"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
}

// program is the least that passes for a machine's program.
func program(machine elf.Machine, build string) string {
	header := elf.Header64{Machine: uint16(machine), Version: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	data, _ := binary.Append(nil, binary.LittleEndian, header)
	return string(data) + build
}

func archived(t *testing.T, content string) string {
	var file bytes.Buffer
	packed := gzip.NewWriter(&file)
	archive := tar.NewWriter(packed)
	must(t, archive.WriteHeader(&tar.Header{Name: "release/glimpse", Size: int64(len(content))}))
	_, err := io.WriteString(archive, content)
	must(t, errors.Join(err, archive.Close(), packed.Close()))
	return file.String()
}

// A bench is an arm64 card, and a job to flash it.
type bench struct {
	Job
	cargo
	t        *testing.T
	card     string
	commands string // First on the PATH.
	said     bytes.Buffer
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, card: filepath.Join(t.TempDir(), "it's a card"), commands: t.TempDir()}
	b.Job = Job{Release: t.TempDir(), Results: &b.said, Faults: &b.said}
	b.cargo = cargo{&model.Model{Finder: new(finder.Finder), People: []model.Person{{Name: "Ada", Card: 70000}}}, []byte("model 1"), settings.Example}
	write(t, b.card+"/usr/bin/env", program(elf.EM_AARCH64, ""))
	write(t, b.card+"/etc/passwd", "glimpse:x:990:990::/:/bin/false\n")
	write(t, b.Release+"/glimpse_1_linux_arm64.tar.gz", archived(t, program(elf.EM_AARCH64, "1")))
	write(t, b.Release+"/pc/glimpse", program(elf.EM_X86_64, "1"))
	// Temporary folders often live in memory, and syncing would wait for the whole disk.
	b.command("stat", "echo ext2/ext3")
	b.command("sync", "")
	t.Setenv("PATH", b.commands+":"+os.Getenv("PATH"))
	return b
}

func (b *bench) command(name, script string) { write(b.t, b.commands+"/"+name, "#!/bin/sh\n"+script) }

func (b *bench) flash(others ...Box) error {
	b.said.Reset()
	if err := b.deliver(b.t.Context(), append(others, Box{Root: b.card}), b.cargo); err != nil {
		return errors.New(b.said.String() + err.Error())
	}
	return nil
}

func (b *bench) read(place string) string {
	data, _ := os.ReadFile(filepath.Join(b.card, place))
	return string(data)
}

// files returns the content of every regular file on the card.
func (b *bench) files() map[string]string {
	all := map[string]string{}
	must(b.t, fs.WalkDir(os.DirFS(b.card), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[path] = b.read(path)
		}
		return err
	}))
	return all
}

func TestACardGetsASetAndKeepsItsOwn(t *testing.T) {
	b := newBench(t)
	must(t, b.flash())
	for place, want := range map[string]string{
		"usr/local/bin/glimpse":    program(elf.EM_AARCH64, "1"),
		"etc/glimpse/site.glm":     "model 1",
		"etc/glimpse/glimpse.toml": string(settings.Example),
		"etc/systemd/system/multi-user.target.wants/glimpse.service": string(unit),
	} {
		if got := b.read(place); got != want {
			t.Errorf("%s holds %.40q", place, got)
		}
	}

	// Some editors put a file in place of the link.
	const own = "name = 'back door'\n"
	must(t, os.Remove(b.card+"/etc/glimpse/glimpse.toml"))
	write(t, b.card+"/etc/glimpse/glimpse.toml", own)
	write(t, b.card+"/etc/glimpse/revoked.txt", "7\n")
	b.modelFile, b.settingsFile = []byte("model 2"), []byte("name = 'any door'\n")
	must(t, b.flash())
	if b.read("etc/glimpse/site.glm") != "model 2" || b.read("etc/glimpse/glimpse.toml") != own || b.read("etc/glimpse/revoked.txt") != "7\n" {
		t.Errorf("the card holds %.40q", b.files())
	}
	for path, content := range b.files() {
		info, err := os.Stat(filepath.Join(b.card, path))
		must(t, err)
		if content == "model 1" || (content == "model 2" || content == own) && info.Mode().Perm() != 0o600 {
			t.Errorf("%s holds %q with mode %v", path, content, info.Mode())
		}
	}

	b.ReplaceSettings = true
	must(t, b.flash())
	if got := b.read("etc/glimpse/glimpse.toml"); got != string(b.settingsFile) {
		t.Errorf("the replaced settings are %q", got)
	}
}

func TestADryRunWritesNothing(t *testing.T) {
	b := newBench(t)
	b.DryRun = true
	must(t, b.flash())
	if entries, _ := os.ReadDir(b.card); len(entries) != 2 || len(b.files()) != 2 || !strings.Contains(b.said.String(), "would install") {
		t.Errorf("it said %q, and left %v", &b.said, entries)
	}
}

func TestFaultsLeaveTheCardAsItWas(t *testing.T) {
	for want, spoil := range map[string]func(b *bench){
		"holds no glimpse for armv7": func(b *bench) { write(b.t, b.card+"/usr/bin/env", program(elf.EM_ARM, "")) },
		"not built for":              func(b *bench) { write(b.t, b.card+"/usr/bin/env", program(elf.EM_RISCV, "")) },
		"root partition":             func(b *bench) { must(b.t, os.RemoveAll(b.card+"/usr/bin")) },
		"different builds":           func(b *bench) { write(b.t, b.Release+"/glimpse", program(elf.EM_AARCH64, "2")) },
		"program is damaged":         func(b *bench) { write(b.t, b.Release+"/glimpse", program(elf.EM_AARCH64, "")[:30]) },
		"unexpected EOF": func(b *bench) {
			whole := archived(b.t, program(elf.EM_AARCH64, "1"))
			write(b.t, b.Release+"/glimpse_1_linux_arm64.tar.gz", whole[:len(whole)-4])
		},
		"nmae":              func(b *bench) { write(b.t, b.card+"/etc/glimpse/glimpse.toml", "nmae = 'door'") },
		"without --cropped": func(b *bench) { b.model.Finder = nil },
		"Ada": func(b *bench) {
			write(b.t, b.card+"/etc/glimpse/glimpse.toml", "wiegand = {d0 = 'GPIO5', d1 = 'GPIO6'}\nunlock = {face_alone = true, zone = [0, 0, 9, 9]}")
		},
		"leads off the card": func(b *bench) {
			must(b.t, errors.Join(os.RemoveAll(b.card+"/usr/local"), os.Symlink(b.t.TempDir(), b.card+"/usr/local")))
		},
		"lives in memory":      func(b *bench) { b.command("stat", "echo tmpfs") },
		"disk is full":         func(b *bench) { b.command("df", "echo; echo disk 9 9 0") },
		"did not arrive whole": func(b *bench) { b.command("tar", `echo part >"$2/site.glm"`) },
	} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t)
			must(t, b.flash())
			spoil(b)
			before := b.files()
			b.modelFile = []byte("model 2")
			if err := b.flash(); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), b.card, ""), want) {
				t.Errorf("got %v", err)
			}
			if !maps.Equal(before, b.files()) {
				t.Errorf("the card now holds %.40q", b.files())
			}
		})
	}
}

func TestStaleBoxesAreNamedAndTheRestAreFlashed(t *testing.T) {
	b := newBench(t)
	b.command("ssh", "echo No route to host >&2; exit 255")
	err := b.flash(Box{Host: "front"}, Box{Host: "back"})
	if err == nil || !strings.HasPrefix(err.Error(), "front: No route to host") || !strings.HasSuffix(err.Error(), "left stale: front, back") {
		t.Errorf("got %v", err)
	}
	if b.read("etc/glimpse/site.glm") != "model 1" {
		t.Error("the card was not flashed")
	}
}
