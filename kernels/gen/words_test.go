//go:build rig

package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	vm "glimpse/kernels/gen/machine"
)

// TestWordsMatchLLVM assembles the comment on every raw ARM word, and expects the same word.
func TestWordsMatchLLVM(t *testing.T) {
	word := regexp.MustCompile(`WORD \$0x(\w{8}) // (.*)`)
	encoding := regexp.MustCompile(`encoding: \[(.*)\]`)
	for arch, flags := range map[string][]string{"arm64": {"-triple=aarch64"}, "arm": {"-triple=armv7a", "-mattr=+neon"}} {
		var words, source []string
		for family, kernels := range families {
			files, err := vm.Files(family, kernels)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range word.FindAllStringSubmatch(string(files["z"+family+"_"+arch+".s"]), -1) {
				words, source = append(words, match[1]), append(source, match[2])
			}
		}
		assembler := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("LLVM_MC"), "llvm-mc-19"), append(flags, "-show-encoding")...)
		assembler.Stdin, assembler.Stderr = strings.NewReader(strings.Join(source, "\n")), os.Stderr
		listing, err := assembler.Output()
		encodings := encoding.FindAllStringSubmatch(string(listing), -1)
		if err != nil || len(encodings) != len(words) || len(words) == 0 {
			t.Fatalf("%s: %d encodings of %d words: %v", arch, len(encodings), len(words), err)
		}
		for i, match := range encodings {
			var b [4]byte
			if _, err := fmt.Sscanf(match[1], "%v,%v,%v,%v", &b[0], &b[1], &b[2], &b[3]); err != nil {
				t.Fatal(err)
			}
			if want := fmt.Sprintf("%08x", binary.LittleEndian.Uint32(b[:])); words[i] != want {
				t.Errorf("%s: %s is %s, but LLVM makes it %s", arch, source[i], words[i], want)
			}
		}
		t.Logf("%s: %d words", arch, len(words))
	}
}
