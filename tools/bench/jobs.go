//go:build unix

package main

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
)

// results is the folder of everything that the programs write.
const results = "glimpse-results"

var (
	thumbnail   = image.Pt(120, 150)
	phonePhoto  = image.Pt(4000, 3000)
	cameraSizes = []image.Point{{160, 120}, {320, 240}, {640, 480}, {1920, 1080}}
)

func tool(command, method string, g gallery, args ...string) *job {
	return &job{
		name: method + ", " + g.String(), program: "glimpse-tools", input: g.path(),
		args: append([]string{command, g.path(), "--method", method}, args...),
	}
}

func pack(method string, g gallery) *job {
	return tool("pack", method, g, "-o", filepath.Join(results, method+"-"+g.path()+".glm"))
}

// use runs glimpse with the model that a pack job writes, which is its last argument.
func use(command, name string, model *job, f film, args ...string) *job {
	j := &job{
		name: name, program: "glimpse", model: model, input: f.path(),
		args: append([]string{command, "--model", model.args[len(model.args)-1]}, args...),
	}
	if command == "run" {
		j.frames = f.frames
	}
	return j
}

func watch(name string, model *job, f film) *job {
	return use("run", name, model, f, "--cores", "1", "--source", f.path())
}

// jobs varies one thing at a time from the usual case: coupled, 100 people, and one face in 320×240 pixels.
func jobs() []*job {
	methods, crowds := []string{"coupled", "lcsopr", "mlcsopr", "srdcca", "srdcca-rc"}, []int{1, 100, 1000}
	if *quick {
		methods, crowds = methods[:1], crowds[:2]
	}
	var all []*job
	var usual *job
	small, clip := film{cameraSizes[0], 1, 1, "jpg"}, film{cameraSizes[1], 1, 200, "mjpeg"}
	for _, method := range methods {
		for _, people := range crowds {
			model := pack(method, gallery{people, 3, thumbnail})
			name := fmt.Sprintf("%s, %d enrolled", method, people)
			all = append(all, model, use("identify", name, model, small, small.path()), watch(name, model, clip))
			if people == 100 && method == "coupled" {
				usual = model
			} else if people == 100 {
				all = append(all, use("enhance", name, model, small, "-o", results, small.path()))
			}
		}
		all = append(all, tool("eval", method, gallery{20, 4, thumbnail}, "--draws", "1"))
	}
	all = append(all, pack("coupled", gallery{4, 2, thumbnail}), pack("coupled", gallery{4, 2, phonePhoto}))
	if !*quick {
		all = append(all, pack("coupled", gallery{100, 10, thumbnail}))
	}
	all = slices.Concat(all, sizes(usual), sources(usual, clip))
	order := []string{"pack", "eval", "identify", "enhance", "run"}
	slices.SortStableFunc(all, func(a, b *job) int { return slices.Index(order, a.args[0]) - slices.Index(order, b.args[0]) })
	return all
}

func sizes(model *job) (all []*job) {
	for _, size := range append(slices.Clone(cameraSizes), phonePhoto) {
		for _, faces := range []int{0, 1, 20} {
			if *quick && faces != 1 && size != cameraSizes[2] {
				continue
			}
			still := film{size, faces, 1, "jpg"}
			all = append(all, use("identify", still.String(), model, still, still.path()))
			if size != phonePhoto {
				all = append(all, watch(still.String(), model, film{size, faces, 200, "mjpeg"}))
			}
		}
	}
	return all
}

func sources(model *job, clip film) (all []*job) {
	for _, clip.format = range []string{"mjpeg", "y4m"} {
		piped := use("run", clip.format+" pipe", model, clip, "--cores", "1", "--source", "-")
		piped.piped = true
		all = append(all, watch(clip.format+" file", model, clip), piped)
	}
	crowded := film{cameraSizes[3], 20, 200, "mjpeg"}
	return append(all,
		watch("folder of JPEG files", model, film{clip.size, 1, clip.frames, "folder"}),
		watch("ten times the frames", model, film{clip.size, 1, 10 * clip.frames, "mjpeg"}),
		use("run", crowded.String()+", all cores", model, crowded, "--source", crowded.path()))
}
