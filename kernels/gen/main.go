// Gen writes the assembly of package kernels, and the functions that dispatch to it.
//
// Run it from its own folder, as `make generate` does.
package main

import (
	"log"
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
	"pixels":   pixelKernels,
	"product":  productKernels,
	"tiles":    tileKernels,
	"training": trainingKernels,
	"vector":   vectorKernels,
	"warp":     warpKernels,
}

func main() {
	for family, kernels := range families {
		files, err := vm.Files(family, kernels)
		if err != nil {
			log.Fatal(err)
		}
		for name, text := range files {
			if err := os.WriteFile(filepath.Join("..", name), text, 0o644); err != nil {
				log.Fatal(err)
			}
		}
	}
}
