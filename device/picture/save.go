package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/png"

	"github.com/google/renameio/v2/maybe"
)

// Save writes a PNG file whole or not at all. Only its owner can read it, since it may show a face.
func Save(path string, img image.Image) error {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err := encoder.Encode(&file, img)
	if err == nil {
		err = maybe.WriteFile(path, file.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
