package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"glimpse/device/camera"
	"glimpse/device/picture"
	"glimpse/firmware/box"
	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/model/track"
)

const (
	// leastCaptureWidth is the smallest face that is worth enrolling.
	leastCaptureWidth = 24
	// A picture is saved only if it correlates less than mostAlike with each one before, at likenessSide pixels.
	mostAlike    = 0.95
	likenessSide = 12
	// captureGap spreads a camera's pictures out, so that the person has time to move.
	captureGap = 5
)

func captureCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "capture FOLDER",
		Short: "Save varied pictures of one person from the camera, for enrolling",
		Long: `Save varied pictures of the person in front of the camera into their folder of a gallery.
They should turn their head slowly, and step nearer and farther. It stops when they leave,
so that nobody else is saved under their name. Only its owner can read the files.
Any model serves, since only its face finder is used.`,
		Example: `  glimpse capture --model site.glm --source /dev/video0 gallery/Ada`,
	}
	o := newOptions(command)
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("capture takes the person's folder, as in gallery/Ada: see --help")
		}
		return nil
	}
	count := command.Flags().Uint("count", 10, "how many pictures to save, at most")
	watch := command.Flags().Duration("watch", time.Minute, "how long to watch a live camera, at most")
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := o.installedSettings()
		if err != nil {
			return err
		}
		eyes, err := box.LoadEyes(s)
		if err != nil {
			return err
		}
		c := capturer{folder: args[0], wanted: max(int(*count), 1), out: command.OutOrStdout()}
		if !s.Faces.Cropped {
			c.searcher = eyes.Model.Finder.NewSearcher(box.SearchOptions(s))
		}
		if err := eachFrame(command.Context(), s, *watch, c.take); err != nil {
			return err
		}
		if len(c.saved) == 0 {
			return fmt.Errorf("saw no face that was alone and at least %d pixels wide: glimpse snapshot shows what the camera sees", leastCaptureWidth)
		}
		log.Printf("saved %d pictures: look through them, then pack the gallery", len(c.saved))
		return nil
	}
	return command
}

// capturer follows one person, and saves the views of them that are new.
type capturer struct {
	folder   string
	wanted   int
	out      io.Writer
	searcher *finder.Searcher // Nil when frames are cropped.

	tracker track.Tracker[struct{}]
	person  *track.Track[struct{}] // Set by the first picture that is saved.
	sampler face.Sampler
	saved   [][]float32
	wait    int
}

func (c *capturer) take(frame *camera.Frame) (more bool, err error) {
	subject, on, left := c.subject(frame)
	if c.wait--; left || subject == nil || c.wait > 0 && frame.Path == "" {
		return !left, nil
	}
	look := c.likeness(subject)
	if look == nil || slices.ContainsFunc(c.saved, func(before []float32) bool { return kernels.Dot(before, look) > mostAlike }) {
		return true, nil
	}
	c.saved, c.person, c.wait = append(c.saved, look), on, captureGap
	// The margin lets pack find the face again, and a crop has none to give.
	at := wholePixels(subject.Box)
	err = c.save(cut(frame.Image, image.Rect(at[0], at[1], at[0]+at[2], at[1]+at[3]).Inset(-at[2])))
	return len(c.saved) < c.wanted, err
}

// subject returns the face to consider and its track, or that the person has left.
func (c *capturer) subject(frame *camera.Frame) (subject *face.Face, on *track.Track[struct{}], left bool) {
	if c.searcher == nil {
		return new(face.Cropped(frame.Image)), nil, false
	}
	found := c.searcher.Find(frame.Image)
	chosen, err := finder.Subject(found, frame.Image.Rect)
	if err == nil && chosen.Box.W >= leastCaptureWidth {
		subject = &chosen
	}
	if frame.Path != "" {
		return subject, nil, false // A folder's pictures do not follow on from each other.
	}
	boxes := make([]face.Box, len(found))
	for i := range found {
		boxes[i] = found[i].Box
	}
	tracks := c.tracker.Update(boxes)
	if c.person != nil && (c.person.New || !slices.Contains(c.tracker.Live(), c.person) || c.person.Doubtful) {
		return nil, nil, true
	}
	if subject != nil {
		if on = tracks[slices.Index(boxes, subject.Box)]; c.person != nil && on != c.person {
			subject = nil
		}
	}
	return subject, on, false
}

// likeness returns the face's pixels with zero mean and unit length, or nil if they are all alike.
func (c *capturer) likeness(f *face.Face) []float32 {
	pixels := make([]float32, likenessSide*likenessSide)
	c.sampler.Square(pixels, likenessSide, f)
	var mean float32
	for _, p := range pixels {
		mean += p / float32(len(pixels))
	}
	for i := range pixels {
		pixels[i] -= mean
	}
	length := math.Sqrt(float64(kernels.Dot(pixels, pixels)))
	if length < 0.01 {
		return nil
	}
	kernels.Scale(float32(1/length), pixels)
	return pixels
}

// save never replaces a picture.
func (c *capturer) save(img *image.Gray) error {
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return err
	}
	for n := 1; ; n++ {
		path := filepath.Join(c.folder, fmt.Sprintf("capture-%03d.png", n))
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintln(c.out, path)
			return picture.Save(path, img)
		} else if err != nil {
			return err
		}
	}
}
