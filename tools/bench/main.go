//go:build unix

// Bench times both programs as whole processes, on made-up faces, and prints a Markdown table.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/klauspost/cpuid/v2"

	"glimpse/kernels"
)

var (
	bin   = flag.String("bin", "bin", "the `folder` of glimpse and glimpse-tools")
	work  = flag.String("work", "out/bench", "the `folder` for inputs, which are kept for the next run")
	quick = flag.Bool("quick", false, "time only the default method, with up to 100 people")
	only  = flag.String("only", "", "time only the rows whose command and case match this `regexp`")
	draw  = flag.String("draw", "", "only make the `input` of this name")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	flag.Parse()
	if *draw != "" {
		check(drawInput(*draw))
		return
	}
	wanted, err := regexp.Compile(*only)
	check(err)
	*bin, err = filepath.Abs(*bin)
	check(err)
	check(os.MkdirAll(*work, 0o750))
	check(os.Chdir(*work))
	check(os.RemoveAll(results))
	check(os.Mkdir(results, 0o750))

	fmt.Printf("%s, %s, %d cores, %s\n\n", cpuid.CPU.BrandName, runtime.GOARCH, runtime.GOMAXPROCS(0), kernels.InstructionSet())
	fmt.Println("| Command | Case | Time | Processor time | Peak memory |\n|---|---|---|---|---|")
	var faults []error
	for _, j := range jobs() {
		if wanted.MatchString(j.args[0] + " " + j.name) {
			faults = append(faults, j.printRow())
		}
	}
	check(errors.Join(faults...))
}

func (j *job) printRow() error {
	cost, err := j.best()
	if err != nil {
		fmt.Printf("| `%s` | %s | failed | | |\n", j.args[0], j.name)
		return err
	}
	unit := ""
	if j.frames > 0 {
		cost.wall, cost.processor, unit = cost.wall/time.Duration(j.frames), cost.processor/time.Duration(j.frames), " a frame"
	}
	fmt.Printf("| `%s` | %s | %s%s | %s | %.0f MB |\n", j.args[0], j.name, brief(cost.wall), unit, brief(cost.processor), float64(cost.memory)/1e6)
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func brief(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", min(1000*d.Seconds(), 999))
}

// A job is one row of the table.
type job struct {
	name, program string
	args          []string
	// input must be drawn, and model packed, before it runs.
	input string
	model *job
	// piped sends the input to standard input.
	piped  bool
	frames int
	done   bool
}

type cost struct {
	wall, processor time.Duration
	memory          int64
}

// best repeats a short job, and returns its fastest run with the highest peak of memory.
func (j *job) best() (cost, error) {
	const mostRuns, patience = 20, time.Second
	best, err := j.run()
	for runs, spent := 1, best.wall; err == nil && runs < mostRuns && spent < patience; runs++ {
		var next cost
		next, err = j.run()
		spent += next.wall
		best = cost{min(best.wall, next.wall), min(best.processor, next.processor), max(best.memory, next.memory)}
	}
	return best, err
}

func (j *job) run() (cost, error) {
	if j.model != nil && !j.model.done {
		if _, err := j.model.run(); err != nil {
			return cost{}, err
		}
	}
	ensure(j.input)
	var messages bytes.Buffer
	command := exec.Command(filepath.Join(*bin, j.program), j.args...)
	command.Stderr = &messages
	if j.piped {
		file, err := os.Open(j.input)
		check(err)
		defer file.Close()
		command.Stdin = bufio.NewReader(file) // Given the file itself, the command would get no pipe.
	}
	start := time.Now()
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s %s: %w\n%s", j.program, strings.Join(j.args, " "), err, &messages)
	}
	j.done = true
	state := command.ProcessState
	memory := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It is 32 bits on ARMv7.
	if runtime.GOOS != "darwin" {
		memory *= 1024
	}
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), memory}, nil
}

// ensure draws an input in another process, since Linux counts a parent's peak memory towards its children's.
func ensure(input string) {
	if _, err := os.Stat(input); err == nil {
		return
	}
	self, err := os.Executable()
	check(err)
	command := exec.Command(self, "-draw", input)
	command.Stderr = os.Stderr
	check(command.Run())
}
