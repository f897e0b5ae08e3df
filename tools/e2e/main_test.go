//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glimpse/device/picture"
	"glimpse/model/face"
	"glimpse/tools/madeup"
)

const root = "../.."

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "glimpse-e2e")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	for name, source := range map[string]string{"glimpse": "./firmware", "glimpse-tools": "./tools"} {
		build := exec.Command("go", "build", "-tags", "nodynamic", "-ldflags", "-s -w", "-o", filepath.Join(bin, name), source)
		build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			log.Panicf("building %s: %v\n%s", name, err, out)
		}
	}
	if err := os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sources lists the files under the module's folders. Since go test sees that, a change to one ends a cached pass.
func sources(t *testing.T) (paths []string) {
	t.Helper()
	for folder := range mayImport {
		must(t, fs.WalkDir(os.DirFS(root), folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				paths = append(paths, path)
			}
			return err
		}))
	}
	return paths
}

// run returns a program's standard output.
func run(t testing.TB, folder, program string, args ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = folder, &messages
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &messages)
	}
	return out
}

func TestScripts(t *testing.T) {
	sources(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"faces": faces, "scene": scene, "private": private, "embedder": embedder},
	})
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// writeFaces saves pictures of the first people as folder/NAME/N.png: crops of a side, or photos if that is 0.
func writeFaces(folder string, people, each, side int) error {
	for n := range people {
		own, head := filepath.Join(folder, madeup.Name(n)), madeup.Person(n)
		if err := os.MkdirAll(own, 0o700); err != nil {
			return err
		}
		for i := range each {
			seed := uint64(1000*side + 10*n + i)
			img := head.Photo(seed)
			if side > 0 {
				img = head.Crop(seed, side)
			}
			if err := picture.Save(filepath.Join(own, fmt.Sprint(i+1, ".png")), img); err != nil {
				return err
			}
		}
	}
	return nil
}

// faces FOLDER PEOPLE EACH SIDE is writeFaces.
func faces(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(writeFaces(ts.MkAbs(args[0]), number(ts, args[1]), number(ts, args[2]), number(ts, args[3])))
}

// scene FILE FRAMES PERSON:WIDTH... appends JPEG frames of a hall, with those people side by side.
func scene(ts *testscript.TestScript, _ bool, args []string) {
	file, err := os.OpenFile(ts.MkAbs(args[0]), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	ts.Check(err)
	defer file.Close()
	size, random := image.Pt(320, 240), rand.New(rand.NewPCG(1, 1))
	for frame := range number(ts, args[1]) {
		var heads []*madeup.Head
		var stances []madeup.Stance
		for i, arg := range args[2:] {
			person, width, _ := strings.Cut(arg, ":")
			centre := face.Point{X: float32(size.X*(i+1)/(len(args)-1) + 2*frame), Y: float32(size.Y / 2)}
			heads, stances = append(heads, madeup.Person(number(ts, person))), append(stances, madeup.Stance{Centre: centre, Width: float32(number(ts, width))})
		}
		ts.Check(jpeg.Encode(file, madeup.Frame(madeup.Hall(size.X, size.Y), heads, stances, random), &jpeg.Options{Quality: 90}))
	}
}

// private FILE... checks that only their owner can read the files.
func private(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		info, err := os.Stat(ts.MkAbs(name))
		ts.Check(err)
		if info.Mode().Perm()&0o077 != 0 {
			ts.Fatalf("%s has the mode %v", name, info.Mode())
		}
	}
}
