package main

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"glimpse/device/camera"
	"glimpse/firmware/box"
	"glimpse/firmware/settings"
	"glimpse/model"
	"glimpse/model/face"
)

const (
	benchFrames = 16
	benchTime   = 400 * time.Millisecond
)

func benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bench",
		Short: "Time finding and naming on this box, and give the frame rate that it can hold",
		Long: `Time finding and naming on this box, and give the frame rate that it can hold when the whole
picture moves. A still scene costs far less. Without --source it leaves the camera alone,
and draws frames of the size in the settings.`,
		Example: `  glimpse bench --model site.glm
  glimpse bench --model site.glm --source /dev/video0 --cores 1`,
	}
	o := newOptions(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := o.installedSettings()
		if err != nil {
			return err
		}
		return bench(command.Context(), command.OutOrStdout(), s, command.Flags().Changed("source"))
	}
	return command
}

func bench(ctx context.Context, out io.Writer, s *settings.Settings, fromCamera bool) error {
	loaded, err := model.Load(s.Model)
	if err != nil {
		return err
	}
	frames, reading := drawnFrames(&s.Camera), time.Duration(0)
	if fromCamera {
		if frames, reading, err = cameraFrames(ctx, s); err != nil {
			return err
		}
	}
	row := func(name, value string) { fmt.Fprintf(out, "%-18s %s\n", name, value) }
	timeRow := func(name string, t time.Duration) { row(name, fmt.Sprintf("%.3f ms", t.Seconds()*1000)) }
	row("processor", describeProcessor(s.Cores))
	row("model", fmt.Sprintf("%s, %d people", loaded.Recogniser.Method(), len(loaded.People)))
	row("frames", fmt.Sprintf("%d×%d", frames[0].Rect.Dx(), frames[0].Rect.Dy()))
	if fromCamera {
		timeRow("reading a frame", reading)
	}

	var finding time.Duration
	if loaded.Finder != nil && !s.Faces.Cropped {
		searcher := loaded.Finder.NewSearcher(box.SearchOptions(s))
		finding = medianTime(func(i int) { searcher.Find(frames[i%len(frames)]) })
		timeRow("searching a frame", finding)
	}
	namer := loaded.NewNamer()
	var naming time.Duration
	for _, width := range []int{16, 48} {
		f := face.Cropped(texture(width, width, 0))
		t := medianTime(func(int) { namer.Name(&f) })
		timeRow(fmt.Sprintf("naming, %d px", width), t)
		naming = max(naming, t)
	}
	rate := func(faces float64) float64 { return 1 / ((reading + finding).Seconds() + faces*naming.Seconds()) }
	row("frames a second", fmt.Sprintf("%.0f with one face, %.0f with five", rate(1), rate(5)))
	return nil
}

func medianTime(work func(i int)) time.Duration {
	var times []time.Duration
	for begun := time.Now(); len(times) < 3 || time.Since(begun) < benchTime; {
		start := time.Now()
		work(len(times))
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// cameraFrames returns some frames, and the processor time that each took to read. Waiting for a camera costs none.
func cameraFrames(ctx context.Context, s *settings.Settings) (frames []*image.Gray, each time.Duration, err error) {
	var first time.Duration
	err = eachFrame(ctx, s, 5*time.Second, func(frame *camera.Frame) (bool, error) {
		if frames = append(frames, cut(frame.Image, frame.Image.Rect)); len(frames) == 1 {
			first = processorTime()
		}
		each = (processorTime() - first) / time.Duration(max(len(frames)-1, 1))
		return len(frames) < benchFrames, nil
	})
	return frames, each, err
}

func processorTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // Linux always has this clock.
	return time.Duration(used.Nano())
}

func drawnFrames(c *settings.Camera) []*image.Gray {
	size := image.Pt(c.Width, c.Height)
	if region := c.Region.Rectangle(); !region.Empty() {
		size = region.Size()
	}
	return []*image.Gray{texture(size.X, size.Y, 0), texture(size.X, size.Y, 1)}
}

// texture draws patches of every size under a little noise, which gives the finder about as much to reject as a room does.
func texture(width, height int, seed uint64) *image.Gray {
	random := rand.New(rand.NewPCG(seed, 0))
	img := image.NewGray(image.Rect(0, 0, width, height))
	const patches = 300
	for n := range patches {
		side := 1 + int(float64(max(width, height))/math.Pow(float64(n+1), 0.6))
		at := image.Pt(random.IntN(width), random.IntN(height))
		patch := image.Rect(at.X-random.IntN(side), at.Y-random.IntN(side), at.X+random.IntN(side), at.Y+random.IntN(side))
		draw.Draw(img, patch, image.NewUniform(color.Gray{Y: uint8(40 + random.IntN(170))}), image.Point{}, draw.Src)
	}
	for i := range img.Pix {
		img.Pix[i] += uint8(random.IntN(8))
	}
	return img
}
