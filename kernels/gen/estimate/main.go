// Estimate runs llvm-mca on the ARM inner loops of the matrix product, as generated.
//
// Usage: estimate LLVM-MCA KERNELS-FOLDER
//
// A core's peak is what llvm-mca gives for independent multiply-adds alone.
// The figures come from LLVM's models of the cores, and are not measurements.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// core is a processor running one architecture's code.
type core struct {
	arch, triple, cpu string
	multiplyAdd       string // a format that takes the accumulator
	accumulators      int
}

const (
	arm64MultiplyAdd = "fmla v%d.4s, v0.4s, v1.s[0]"
	armv7MultiplyAdd = "vmla.f32 q%d, q1, d0[0]"
)

// LLVM has no model of the Cortex-A53 in 32-bit mode.
var cores = []core{
	{"arm64", "aarch64", "cortex-a53", arm64MultiplyAdd, 30},
	{"arm64", "aarch64", "cortex-a72", arm64MultiplyAdd, 30},
	{"arm64", "aarch64", "neoverse-n1", arm64MultiplyAdd, 30},
	{"arm", "armv7a", "cortex-a9", armv7MultiplyAdd, 14},
	{"arm", "armv7a", "cortex-a57", armv7MultiplyAdd, 14},
}

// loop is the innermost loop of a tile, in standard syntax.
type loop struct {
	kernel, tile string
	lines        []string
}

var (
	kernelStart = regexp.MustCompile(`(?m)^TEXT ·(multiply\w*)NEON`)
	// The first loop after a tile's comment, if it has no label inside.
	tileLoop = regexp.MustCompile(`// Tile of (\S+)\.\n(?:\t.*\n)*(l\d+:\n(?:\t.*\n)*?\tB(?:NE|GE) .*)`)
)

// mainLoops finds the loop of each kernel's largest tile, which does nearly all of a large product.
func mainLoops(assembly string) []loop {
	var loops []loop
	for _, at := range kernelStart.FindAllStringSubmatchIndex(assembly, -1) {
		match := tileLoop.FindStringSubmatch(assembly[at[0]:])
		l := loop{kernel: assembly[at[2]:at[3]], tile: match[1]}
		for line := range strings.Lines(match[2]) {
			if _, standard, found := strings.Cut(line, "// "); found {
				line = standard
			}
			l.lines = append(l.lines, strings.TrimSpace(line))
		}
		loops = append(loops, l)
	}
	return loops
}

// rate returns the multiply-adds a cycle.
func (c core) rate(mca string, lines []string) (float64, error) {
	source := strings.Join(lines, "\n")
	command := exec.CommandContext(context.Background(), mca, "-json", "-iterations=500", "-mtriple="+c.triple, "-mcpu="+c.cpu, "-mattr=+neon")
	command.Stdin, command.Stderr = strings.NewReader(source), os.Stderr
	output, err := command.Output()
	if err != nil {
		return 0, err
	}
	var report struct {
		CodeRegions [1]struct {
			SummaryView struct{ Iterations, TotalCycles float64 }
		}
	}
	err = json.Unmarshal(output, &report)
	summary := report.CodeRegions[0].SummaryView
	return float64(strings.Count(source, strings.Fields(c.multiplyAdd)[0])) * summary.Iterations / summary.TotalCycles, err
}

func (c core) report(mca, folder string) error {
	assembly, err := os.ReadFile(filepath.Join(folder, "zproduct_"+c.arch+".s"))
	if err != nil {
		return err
	}
	var ideal []string
	for i := range c.accumulators {
		ideal = append(ideal, fmt.Sprintf(c.multiplyAdd, 2+i))
	}
	peak, err := c.rate(mca, ideal)
	if err != nil {
		return err
	}
	for _, l := range mainLoops(string(assembly)) {
		rate, err := c.rate(mca, l.lines)
		if err != nil {
			return err
		}
		fmt.Printf("%-6s %-12s %-19s %-5s %.2f of %.2f multiply-adds a cycle, estimated: %3.0f%%\n",
			c.arch, c.cpu, l.kernel, l.tile, rate, peak, 100*rate/peak)
	}
	return nil
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: estimate LLVM-MCA KERNELS-FOLDER")
	}
	for _, c := range cores {
		if err := c.report(os.Args[1], os.Args[2]); err != nil {
			log.Fatal(err)
		}
	}
}
