package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"glimpse/model"
	"glimpse/model/calibration"
	"glimpse/model/finder"
	"glimpse/tools/gallery"
)

func inspectCommand() *cobra.Command {
	var peopleOnly bool
	command := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Show a model's method, people, sizes, threshold and format",
		Example: `  glimpse-tools inspect site.glm
  glimpse-tools inspect site.glm --people > gallery/people.csv`,
		Args: oneArgument("a model"),
		RunE: func(command *cobra.Command, args []string) error {
			m, err := model.Load(args[0])
			if err != nil {
				return err
			}
			if peopleOnly {
				_, err := command.OutOrStdout().Write(gallery.EncodePeople(m.People))
				return err
			}
			info, err := os.Stat(args[0])
			if err != nil {
				return err
			}
			return describe(command.OutOrStdout(), m, info.Size())
		},
	}
	command.Flags().BoolVar(&peopleOnly, "people", false, "print only the people, in the form of people.csv")
	return command
}

func describe(out io.Writer, m *model.Model, bytes int64) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "format version\t%d\n", m.Version)
	fmt.Fprintf(w, "file size\t%d bytes\n", bytes)
	fmt.Fprintf(w, "checksum\t%s\n", m.Hash)
	fmt.Fprintf(w, "method\t%s\n", m.Recogniser.Method())
	facts := m.Recogniser.Facts()
	if m.Near != nil {
		facts = append(facts, m.Near.Facts()...)
	}
	for _, fact := range facts {
		fmt.Fprintf(w, "%s\t%s\n", fact.Name, fact.Value)
	}
	if m.Finder != nil {
		fmt.Fprintf(w, "face finder\tfrom %d pixels across\n", finder.SmallestFace)
	} else {
		fmt.Fprintln(w, "face finder\tnone: the model serves only with --cropped")
	}
	fmt.Fprintf(w, "false-accept rate\t%g\n", m.FalseAccept)
	fmt.Fprintf(w, "threshold\tscore %.6g, evidence %.2f\n", 1-m.FalseAccept, calibration.Threshold(m.FalseAccept))
	fmt.Fprintf(w, "people\t%d\n\nid\tcard\tname\n", len(m.People))
	for _, p := range m.People {
		card := "-"
		if p.Card != 0 {
			card = strconv.FormatUint(p.Card, 10)
		}
		fmt.Fprintf(w, "%d\t%s\t%s\n", p.ID, card, printable(p.Name))
	}
	return w.Flush()
}

// printable quotes a name that would break a table or steer a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
