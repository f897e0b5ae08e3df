// Gen writes the assembly of package kernels, and the functions that dispatch to it.
//
// Run it from its own folder, as `make generate` does.
package main

import (
	"errors"
	"log"
	"maps"
	"os"
	"path/filepath"

	vm "glimpse/kernels/gen/machine"
)

// families lists the kernels by the name of their output files.
var families = map[string][]vm.Kernel{
	"cholesky": choleskyKernels,
	"convolve": convolutionKernels,
	"jacobi":   jacobiKernels,
	"narrow":   narrowKernels,
	"pairs":    pairKernels,
	"pixels":   pixelKernels,
	"product":  productKernels,
	"tiles":    tileKernels,
	"training": trainingKernels,
	"vector":   vectorKernels,
	"warp":     warpKernels,
}

func main() {
	if err := generate(".."); err != nil {
		log.Fatal(err)
	}
}

// generate replaces the files in folder whose names start with z.
func generate(folder string) error {
	files := map[string][]byte{}
	for family, kernels := range families {
		more, err := vm.Files(family, kernels)
		if err != nil {
			return err
		}
		maps.Copy(files, more)
	}
	old, err := filepath.Glob(filepath.Join(folder, "z*"))
	for _, path := range old {
		if files[filepath.Base(path)] == nil {
			err = errors.Join(err, os.Remove(path))
		}
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), text, 0o644))
	}
	return err
}
