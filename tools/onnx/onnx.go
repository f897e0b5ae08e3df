// Package onnx compiles a face-embedding network from an ONNX file into the layers of package network.
package onnx

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"glimpse/model/near"
)

// MaxFileBytes is twice the size of a ResNet-100.
const MaxFileBytes = 512 << 20

// maxParts limits a file's nodes, names and attributes together.
const maxParts = 1 << 18

// usualSide is the side of the input when the file leaves it open.
const usualSide = 112

// Load compiles the file at path. An error names the file and the cause.
func Load(path string) (*near.Embedder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("network: %w", err)
	}
	defer file.Close()
	embedder, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("network %s: %w", path, err)
	}
	return embedder, nil
}

func read(file *os.File) (*near.Embedder, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MB", MaxFileBytes>>20)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, err
	}
	return Compile(data)
}

// Compile turns an ONNX file's bytes into a network that takes a grey face, as brightness in 0…1.
func Compile(data []byte) (*near.Embedder, error) {
	g, err := parse(data)
	if err != nil {
		return nil, err
	}
	channels, side, err := g.picture()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", near.ErrNoEmbedder, err)
	}
	if err := g.checkOperators(); err != nil {
		return nil, err
	}
	n, err := compile(g, channels, side)
	if err != nil {
		return nil, err
	}
	return near.NewEmbedder(n, side)
}

// picture returns the size of the graph's input, if the graph is shaped like a face embedder.
func (g *graph) picture() (channels, side int, err error) {
	if len(g.inputs) != 1 || len(g.outputs) != 1 {
		return 0, 0, fmt.Errorf("it has %d inputs and %d outputs, where an embedder has one of each", len(g.inputs), len(g.outputs))
	}
	dims := g.inputs[0].dims
	if len(dims) != 4 {
		return 0, 0, errors.New("its input is not a batch of pictures")
	}
	if channels, side = dims[1], dims[2]; channels != 1 && channels != 3 || side != dims[3] {
		return 0, 0, fmt.Errorf("its input is %v, not a batch of square pictures with 1 or 3 channels first", dims)
	}
	if side == 0 {
		side = usualSide
	}
	return channels, side, near.CheckSide(side)
}

// checkOperators names everything unsupported at once, so that the user need not try again for each.
func (g *graph) checkOperators() error {
	unsupported := map[string]bool{}
	for _, n := range g.nodes {
		op, known := operators[n.op]
		if !known {
			unsupported[fmt.Sprintf("the operator %.80q", n.op)] = true
			continue
		}
		for _, a := range n.attributes {
			if !slices.Contains(strings.Fields(op.attributes), a.name) {
				unsupported[fmt.Sprintf("the attribute %.80q of %s", a.name, n.op)] = true
			}
		}
	}
	if len(unsupported) == 0 {
		return nil
	}
	const most = 20
	names := slices.Sorted(maps.Keys(unsupported))
	return fmt.Errorf("glimpse does not support %s", strings.Join(names[:min(len(names), most)], ", "))
}
