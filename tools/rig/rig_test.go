//go:build rig

// Package rig tries the built programs and packages as users get them: on this machine, under
// QEMU's ARM emulators, and in a virtual box with systemd, a V4L2 driver and GPIO lines.
//
// It needs root and what .ci/run installs. $GLIMPSE_VM is the folder that .ci/vm/build made.
package rig

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"glimpse/device/picture"
	"glimpse/tools/madeup"
)

const (
	people, photos = 24, 4
	// visitor is the person whom the cameras see. Numbers start from 1.
	visitor, visitorCard = 2, 54321
	// patience is far more than anything should take, so that no test depends on speed.
	patience = 5 * time.Minute
)

// checkout is the top of the repository, and site is a folder of made-up people with their models and clips.
var checkout, site string

func TestMain(m *testing.M) {
	var err error
	if checkout, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	if site, err = os.MkdirTemp("", "site"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(site)
	if err := errors.Join(drawSite(), packSite()); err != nil {
		panic(err)
	}
	m.Run()
}

func drawSite() error {
	roster := "name,id,card\n"
	for n := range people {
		roster += fmt.Sprintf("%s,%d,%d\n", madeup.Name(n), n+1, visitorCard+n+1-visitor)
		folder, head := filepath.Join(site, "crops", madeup.Name(n)), madeup.Person(n)
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		for i := range photos {
			if err := picture.Save(fmt.Sprintf("%s/%d.png", folder, i), head.Crop(uint64(i), 16)); err != nil {
				return err
			}
		}
	}
	head := madeup.Person(visitor - 1)
	return errors.Join(
		madeup.WriteGallery(site+"/photos", 5, photos),
		os.WriteFile(site+"/crops/people.csv", []byte(roster), 0o600),
		writeClip("walk.mjpeg", madeup.Walk(madeup.Hall(320, 240), head, 40, 1)...),
		writeClip("face0.mjpeg", head.Crop(0, 16)),
		writeClip("face1.mjpeg", head.Crop(1, 16)),
		writeClip("dark.mjpeg", image.NewGray(image.Rect(0, 0, 16, 16))))
}

func writeClip(name string, frames ...*image.Gray) error {
	var clip bytes.Buffer
	for _, frame := range frames {
		if err := jpeg.Encode(&clip, frame, &jpeg.Options{Quality: 100}); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(site, name), clip.Bytes(), 0o644)
}

func packSite() error {
	_, err := shell(`make -C "$1" dist-linux-amd64; PATH=$1/out/linux-amd64:$PATH
		glimpse-tools pack photos -o site.glm
		glimpse-tools pack crops --cropped --method lcsopr --size 16 -o crops.glm`, checkout)
	return err
}

// shell runs a script in the site's folder, and returns its standard output.
func shell(script string, args ...string) (string, error) {
	cmd := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "rig"}, args...)...)
	cmd.Dir = site
	return output(cmd)
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w\n%s%s", err, out, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func run(t *testing.T, script string, args ...string) string {
	t.Helper()
	out, err := shell(script, args...)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return out
}

func built(arch, program string) string {
	return filepath.Join(checkout, "out", "linux-"+arch, program)
}

func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Fatalf("%q is not in:\n%s", want, got)
		}
	}
}

// named is what an event holds when it names the visitor.
func named() string { return fmt.Sprintf(`"name":%q,"id":%d,`, madeup.Name(visitor-1), visitor) }
