// Papers reruns the experiments of Gao et al. and of Zhang et al., and prints their tables as Markdown.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

type experiment struct {
	name, title string
	run         func(*lab, *table) error
}

var experiments = []experiment{
	{"methods", "Rank-1 at 8×8 (Gao et al., tables 2 and 3)", methods},
	{"neighbourhoods", "Neighbourhoods, and the error term (table 1)", neighbourhoods},
	{"poses", "Gallery pose against probe pose, on pie (figure 7)", poses},
	{"layers", "Number of layers (figure 12)", layers},
	{"weights", "λ and η, with three layers (figures 13 and 14)", weights},
	{"ablations", "Ablations", ablations},
	{"atoms", "Far atoms", atoms},
	{"scales", "Rank-1 / PSNR on yaleb, by the size of the probe (Zhang et al., figures 2, 4 and 5)", scales},
	{"k", "Rank-1 / PSNR on yaleb at 16×16, by k (figure 3)", neighbourCounts},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("papers: ")
	chosen := map[string]bool{}
	for _, e := range experiments {
		chosen[e.name] = true
	}
	names := strings.Join(slices.Sorted(maps.Keys(chosen)), ", ")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: make papers PROTOCOLS=DIR [ONLY='methods layers']\n\n"+
			"DIR holds pie.csv, feret.csv and yaleb.csv. The experiments are %s.\n", names)
	}
	flag.Parse()
	if flag.Arg(0) == "" {
		flag.Usage()
		os.Exit(2)
	}
	only := flag.Args()[1:]
	for _, name := range only {
		if !chosen[name] {
			log.Fatalf("there is no experiment %q: choose from %s", name, names)
		}
	}
	l := newLab(flag.Arg(0))
	for _, e := range experiments {
		if len(only) > 0 && !slices.Contains(only, e.name) {
			continue
		}
		fmt.Printf("### %s\n\n", e.title)
		if err := e.run(l, &table{os.Stdout}); err != nil {
			log.Fatalf("%s: %v", e.name, err)
		}
		fmt.Println()
	}
}
