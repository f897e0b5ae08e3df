package madeup

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"glimpse/device/picture"
	"glimpse/model/face"
	"glimpse/tools/degrade"
)

// Name returns what made-up person n is called. Names sort as their numbers do, up to 26.
func Name(n int) string {
	names := [...]string{
		"Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jun", "Kai", "Lena", "Mo",
		"Nia", "Oto", "Pia", "Quin", "Rui", "Sol", "Tam", "Uma", "Vik", "Wen", "Xia", "Yan", "Zoe",
	}
	if n < len(names) {
		return names[n]
	}
	return fmt.Sprint(names[n%len(names)], " ", n/len(names)+1)
}

// WriteGallery saves so many photos of each of the first people, in a folder for each under dir.
func WriteGallery(dir string, people, photos int) error {
	for n := range people {
		folder, head := filepath.Join(dir, Name(n)), Person(n)
		if err := os.MkdirAll(folder, 0o750); err != nil {
			return err
		}
		for i := range photos {
			if err := picture.Save(filepath.Join(folder, fmt.Sprintf("%d.png", i+1)), head.Photo(uint64(n*photos+i))); err != nil {
				return err
			}
		}
	}
	return nil
}

// Hall returns an empty hallway, with a door, a notice board and a shelf of books.
func Hall(width, height int) *image.Gray {
	hall := image.NewGray(image.Rect(0, 0, width, height))
	for i := range hall.Pix {
		hall.Pix[i] = uint8(175 - 45*(i/width)/height + 25*(i%width)/width)
	}
	// Places are in hundredths of the picture.
	fill := func(left, top, right, bottom int, tone uint8) {
		area := image.Rect(left*width/100, top*height/100, right*width/100, bottom*height/100)
		draw.Draw(hall, area, image.NewUniform(color.Gray{Y: tone}), image.Point{}, draw.Src)
	}
	fill(0, 80, 100, 100, 95)
	fill(0, 78, 100, 80, 60)
	fill(38, 14, 62, 80, 70)
	fill(40, 17, 60, 80, 205)
	fill(57, 48, 59, 50, 50)
	fill(6, 20, 30, 48, 110)
	fill(70, 30, 96, 80, 55)
	random := rand.New(rand.NewPCG(1, 1))
	for range 9 {
		left, top := 7+random.IntN(18), 22+random.IntN(18)
		fill(left, top, left+4, top+7, uint8(150+random.IntN(100)))
	}
	for top := 33; top < 75; top += 12 {
		for left := 71; left < 94; left += 2 {
			fill(left, top+random.IntN(4), left+2, top+10, uint8(60+random.IntN(160)))
		}
	}
	return hall
}

// Frame returns a camera's picture of the heads in the hall, each in its stance, the last in front.
func Frame(hall *image.Gray, heads []*Head, stances []Stance, random *rand.Rand) *image.Gray {
	frame := image.NewGray(hall.Rect)
	copy(frame.Pix, hall.Pix)
	for i, h := range heads {
		h.Paste(frame, stances[i])
	}
	AddNoise(frame, random)
	return frame
}

// Walk films someone coming up the hall, in so many frames. The face grows from 10 pixels to 36.
func Walk(hall *image.Gray, h *Head, frames int, seed uint64) []*image.Gray {
	const farthest, nearest = 10, 36
	random := rand.New(rand.NewPCG(seed, 2))
	width, height := float32(hall.Rect.Dx()), float32(hall.Rect.Dy())
	drift, phase := 0.4*random.Float32()-0.2, 2*math.Pi*random.Float64()
	film := make([]*image.Gray, frames)
	for i := range film {
		done := float32(i) / float32(max(frames-1, 1))
		sway, bob := float32(math.Sin(phase+5*float64(done))), float32(math.Sin(14*float64(done)))
		film[i] = Frame(hall, []*Head{h}, []Stance{{
			Centre: face.Point{X: width * (0.5 + drift*done), Y: height * (0.35 + 0.2*done + 0.005*bob)},
			Width:  farthest + (nearest-farthest)*done, Lean: 0.04 * bob, Pose: degrade.Pose{Yaw: 0.25 * sway, Pitch: 0.05 * bob},
		}}, random)
	}
	return film
}
