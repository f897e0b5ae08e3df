package weights

import (
	_ "embed"

	"glimpse/model/codec"
	"glimpse/model/finder"
)

// FinderFile is the name of the face finder's weights.
const FinderFile = "finder.bin"

//go:embed finder.bin
var finderFile []byte

// Finder returns the face finder.
func Finder() (*finder.Finder, error) {
	r := codec.NewReader(finderFile)
	f := finder.Decode(r)
	return f, r.Err()
}
