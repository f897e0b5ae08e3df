package main

import (
	"encoding/json"
	"io"
	"math"

	"github.com/spf13/cobra"

	"glimpse/model"
	"glimpse/model/face"
	"glimpse/model/finder"
)

// identification is one line of identify's output.
type identification struct {
	Source  string       `json:"source"`
	Name    *string      `json:"name"`
	ID      *uint32      `json:"id"`
	Nearest *string      `json:"nearest"`
	Score   float64      `json:"score"`
	Box     *[4]int      `json:"box"`
	Reason  model.Reason `json:"reason,omitempty"`
}

func identifyCommand() *cobra.Command {
	var s stills
	command := &cobra.Command{
		Use:   "identify --model MODEL IMAGE...",
		Short: "Name the faces in pictures, one JSON line for each",
		Example: `  glimpse identify --model site.glm visitor.jpg
  glimpse identify --model site.glm --cropped faces/*.png`,
		RunE: func(command *cobra.Command, paths []string) error { return identify(command.OutOrStdout(), &s, paths) },
	}
	s.register(command)
	return command
}

func identify(out io.Writer, s *stills, paths []string) error {
	if err := s.open(); err != nil {
		return err
	}
	namer, lines := s.model.NewNamer(), json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	return s.each(paths, func(path string, faces []finder.Found) error {
		if len(faces) == 0 {
			return lines.Encode(identification{Source: path, Reason: "no face"})
		}
		for i := range faces {
			verdict := namer.Name(&faces[i].Face)
			person := &s.model.People[verdict.Nearest]
			line := identification{
				Source: path, Nearest: &person.Name, Box: wholePixels(faces[i].Box), Reason: verdict.Reason,
				Score: math.Round(verdict.Score()*1e8) / 1e8,
			}
			if verdict.Named() {
				line.Name, line.ID = &person.Name, &person.ID
			}
			if err := lines.Encode(line); err != nil {
				return err
			}
		}
		return nil
	})
}

func wholePixels(b face.Box) *[4]int {
	round := func(v float32) int { return int(math.Round(float64(v))) }
	return &[4]int{round(b.X), round(b.Y), round(b.W), round(b.H)}
}
