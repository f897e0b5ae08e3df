package kernels

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// level is an instruction set. Wider ones come later.
type level int

const (
	levelOff level = iota
	levelSSE2
	levelNEON
	levelAVX2
	levelAVX512
)

var levelNames = [...]string{"off", "sse2", "neon", "avx2", "avx512"}

// active is the level that every kernel dispatches on.
var active, errSetting = chooseLevel(supportedLevels(), os.Getenv("GLIMPSE_SIMD"))

// InstructionSet names the instructions in use: off, sse2, avx2, avx512 or neon.
// They are the best that the processor has, capped by $GLIMPSE_SIMD.
func InstructionSet() string { return levelNames[active] }

// CheckEnvironment reports a value of $GLIMPSE_SIMD that was not understood, and so ignored.
func CheckEnvironment() error { return errSetting }

// supportedLevels lists what this processor and system can run, best last.
func supportedLevels() []level {
	levels := []level{levelOff}
	switch runtime.GOARCH {
	case "amd64":
		levels = append(levels, levelSSE2)
		if !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) {
			break
		}
		levels = append(levels, levelAVX2)
		if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL, cpuid.BMI2) {
			levels = append(levels, levelAVX512)
		}
	case "arm64": // Go itself needs NEON here.
		levels = append(levels, levelNEON)
	case "arm": // cpuid sees nothing here.
		if cpu.ARM.HasNEON {
			levels = append(levels, levelNEON)
		}
	}
	return levels
}

func chooseLevel(supported []level, setting string) (level, error) {
	best := supported[len(supported)-1]
	name := strings.ToLower(strings.TrimSpace(setting))
	if name == "" {
		return best, nil
	}
	for limit, known := range levelNames {
		if name != known {
			continue
		}
		for _, l := range supported {
			if l <= level(limit) {
				best = l
			}
		}
		return best, nil
	}
	return best, fmt.Errorf("GLIMPSE_SIMD is %q, but must be one of %s", setting, strings.Join(levelNames[:], ", "))
}

// lanes is the number of float32s in a vector, or 4 in plain Go.
func lanes() int {
	switch active {
	case levelAVX512:
		return 16
	case levelAVX2:
		return 8
	default:
		return 4
	}
}
