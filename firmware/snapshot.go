package main

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"glimpse/device/camera"
	"glimpse/device/picture"
	"glimpse/firmware/box"
	"glimpse/firmware/settings"
	"glimpse/model"
)

func snapshotCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "snapshot",
		Short: "Save a frame with boxes, sizes and names drawn on it, to aim the camera",
		Long: `Watch a camera for a few seconds, or a recording to its end, and save the last of the frames
that show the most people. Known faces are green, others orange, and the door zone blue.
Only its owner can read the file.`,
		Example: `  glimpse snapshot --model site.glm --source /dev/video0 -o aim.png
  glimpse snapshot --config glimpse.toml --watch 10s`,
	}
	o := newOptions(command)
	path := command.Flags().StringP("output", "o", "snapshot.png", "the PNG `FILE` to write")
	watch := command.Flags().Duration("watch", 2*time.Second, "how long to watch a live camera")
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := o.installedSettings()
		if err != nil {
			return err
		}
		return snapshot(command.Context(), command.OutOrStdout(), s, *path, *watch)
	}
	return command
}

func snapshot(ctx context.Context, out io.Writer, s *settings.Settings, path string, watch time.Duration) error {
	eyes, err := box.LoadEyes(s)
	if err != nil {
		return err
	}
	frame, sightings, err := fullestFrame(ctx, s, eyes, watch)
	if err != nil {
		return err
	}
	c := newCanvas(frame)
	if zone := s.Unlock.Zone.Rectangle(); !zone.Empty() {
		c.mark(zone, "door zone", color.RGBA{R: 80, G: 170, B: 255, A: 255})
	}
	fmt.Fprintf(out, "%s: a %d×%d frame, drawn at %d times its size\n", path, frame.Rect.Dx(), frame.Rect.Dy(), c.zoom)
	for _, seen := range sightings {
		name, colour := string(seen.Reason), color.RGBA{R: 255, G: 160, A: 255}
		if seen.Named() {
			name, colour = eyes.Model.People[seen.Nearest].Name, color.RGBA{R: 60, G: 230, B: 90, A: 255}
		}
		at := wholePixels(seen.Box)
		c.mark(image.Rect(at[0], at[1], at[0]+at[2], at[1]+at[3]), fmt.Sprintf("%s %dpx", name, at[2]), colour)
		fmt.Fprintf(out, "%q, %d px wide, at %d,%d\n", name, at[2], at[0], at[1])
	}
	return picture.Save(path, c)
}

// fullestFrame returns the last frame with the most names and, of those, the most faces.
func fullestFrame(ctx context.Context, s *settings.Settings, eyes *box.Eyes, watch time.Duration) (*image.Gray, []model.Sighting, error) {
	var best *image.Gray
	var bestSightings []model.Sighting
	var bestCounts [2]int
	err := eachFrame(ctx, s, watch, func(frame *camera.Frame) (more bool, err error) {
		sightings := eyes.Look(frame.Image).Sightings
		counts := [2]int{0, len(sightings)}
		for _, seen := range sightings {
			if seen.Named() {
				counts[0]++
			}
		}
		if slices.Compare(counts[:], bestCounts[:]) >= 0 {
			best, bestSightings, bestCounts = cut(frame.Image, frame.Image.Rect), slices.Clone(sightings), counts
		}
		return true, nil
	})
	return best, bestSightings, err
}

// canvas is a frame, enlarged so that labels fit beside small faces.
type canvas struct {
	*image.RGBA
	zoom int
}

func newCanvas(frame *image.Gray) canvas {
	const leastSide = 640
	size := frame.Rect.Size()
	zoom := max(leastSide/max(size.X, size.Y), 1)
	c := canvas{image.NewRGBA(image.Rectangle{Max: size.Mul(zoom)}), zoom}
	for y := range c.Rect.Dy() {
		for x := range c.Rect.Dx() {
			c.Set(x, y, frame.GrayAt(x/zoom, y/zoom))
		}
	}
	return c
}

// mark outlines a part of the frame, and labels it.
func (c canvas) mark(part image.Rectangle, label string, colour color.Color) {
	ink := image.NewUniform(colour)
	inner := image.Rectangle{Min: part.Min.Mul(c.zoom), Max: part.Max.Mul(c.zoom)}.Intersect(c.Rect.Inset(2))
	outer := inner.Inset(-2)
	for _, edge := range []image.Rectangle{
		image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y),
		image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y),
		image.Rect(outer.Min.X, outer.Min.Y, inner.Min.X, outer.Max.Y),
		image.Rect(inner.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y),
	} {
		draw.Draw(c.RGBA, edge, ink, image.Point{}, draw.Src)
	}
	letters := basicfont.Face7x13
	size := image.Pt(font.MeasureString(letters, label).Ceil()+4, letters.Height+2)
	at := image.Pt(max(min(outer.Min.X, c.Rect.Dx()-size.X), 0), max(outer.Min.Y-size.Y, 0))
	draw.Draw(c.RGBA, image.Rectangle{Min: at, Max: at.Add(size)}, ink, image.Point{}, draw.Src)
	pen := font.Drawer{Dst: c.RGBA, Src: image.Black, Face: letters, Dot: fixed.P(at.X+2, at.Y+1+letters.Ascent)}
	pen.DrawString(label)
}
