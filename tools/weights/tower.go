// Package weights holds the networks that glimpse-tools train made, which pack copies into each model.
package weights

import (
	_ "embed"

	"glimpse/model/codec"
	"glimpse/model/netfile"
	"glimpse/solver/network"
)

// TowerFile is the name of the coupled recogniser's weights.
const TowerFile = "tower.bin"

//go:embed tower.bin
var tower []byte

// Tower returns the network of the coupled recogniser.
func Tower() (*network.Network, error) {
	r := codec.NewReader(tower)
	n := netfile.Decode(r)
	return n, r.Err()
}
