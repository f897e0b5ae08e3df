package machine

// Target describes an instruction set.
type Target struct {
	// Name ends the names of its functions, and of its level in package kernels.
	Name string
	// Lanes is the number of float32s in a vector.
	Lanes int
	// Registers is the number of vector registers that a kernel can take.
	Registers int
	// ByLane says that any lane of a loaded vector serves as a [Factor].
	ByLane bool
	// InOrder says that some cores issue in order, so loads should come well before their use.
	InOrder bool
	// Pairs says that the target has [Machine.MulAddPairs].
	Pairs bool
	// EstimateBits is the precision of [EstimateRSqrt].
	EstimateBits int

	integers       []Reg
	rowsPerPointer int
	instructions   func(*Machine) Instructions
}

// architecture is a GOARCH and its targets, best first.
type architecture struct {
	name     string
	wordSize int
	targets  []Target
}

var architectures = []architecture{
	{"amd64", 8, []Target{avx512Target, avx2Target, sse2Target}},
	{"arm64", 8, []Target{arm64Target}},
	{"arm", 4, []Target{armv7Target}},
}

// sequence lists the first n registers.
func sequence[R Reg | Vec](n int) []R {
	registers := make([]R, n)
	for i := range registers {
		registers[i] = R(i)
	}
	return registers
}
