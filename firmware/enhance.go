package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glimpse/device/picture"
	"glimpse/model/face"
	"glimpse/model/finder"
)

func enhanceCommand() *cobra.Command {
	var s stills
	var folder string
	command := &cobra.Command{
		Use:   "enhance --model MODEL -o DIR IMAGE...",
		Short: "Guess a large face from a small one",
		Long: `Guess a large face from the nearest face in each picture, and write it as DIR/NAME.png.

The model must be packed with lcsopr, mlcsopr, srdcca or srdcca-rc. The result is built from
the gallery's faces. It is a guess, and no evidence of who was there.`,
		Example: `  glimpse enhance --model site.glm -o large visitor.jpg
  glimpse enhance --model site.glm --cropped -o large faces/*.png`,
		RunE: func(_ *cobra.Command, paths []string) error { return enhance(&s, folder, paths) },
	}
	s.register(command)
	command.Flags().StringVarP(&folder, "output", "o", "", "the `DIR` to write to")
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return command
}

func enhance(s *stills, folder string, paths []string) error {
	if err := s.open(); err != nil {
		return err
	}
	enhancer, able := s.model.Recogniser.NewMatcher().(face.Enhancer)
	if !able {
		return fmt.Errorf("model %s: %s cannot enhance: pack with --method srdcca-rc, srdcca, mlcsopr or lcsopr", s.modelPath, s.model.Recogniser.Method())
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	amongOriginals := slices.ContainsFunc(paths, func(path string) bool { return sameFolder(filepath.Dir(path), folder) })
	sources := map[string]string{}
	return s.each(paths, func(path string, faces []finder.Found) error {
		target := filepath.Join(folder, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))+".png")
		_, absent := os.Lstat(target)
		switch first := sources[target]; {
		case len(faces) == 0:
			return fmt.Errorf("%s: no face found", path)
		case first != "" && first != path:
			return fmt.Errorf("%s: left out, since %s is already made from %s", path, target, first)
		case amongOriginals && absent == nil:
			return fmt.Errorf("%s: left out, since %s may be an original: write to another folder", path, target)
		}
		sources[target] = path
		largest := slices.MaxFunc(faces, func(a, b finder.Found) int { return cmp.Compare(a.Size(), b.Size()) })
		return picture.Save(target, enhancer.Enhance(&largest.Face))
	})
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
