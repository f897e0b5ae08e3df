package machine

// StoreMeans works on bytes and 16-bit sums, which no other instruction does, so its back ends stand together.

// x86 sums neighbours by masking and shifting. Averaging with zero then halves and rounds up.
func (x sse2) StoreMeans(dst Addr, above, below Vec) {
	for _, row := range []Vec{above, below} {
		x.copy(sse2Scratch, row)
		x.m.emit("PSRLW $8, X%d", sse2Scratch)
		x.m.emit("PSLLW $8, X%d", row)
		x.m.emit("PSRLW $8, X%d", row)
		x.binary("PADDW", row, sse2Scratch)
	}
	x.binary("PADDW", above, below)
	x.m.emit("PSRLW $1, X%d", above)
	x.Zero(below)
	x.binary("PAVGW", above, below)
	x.binary("PACKUSWB", above, above)
	x.m.emit("MOVQ X%d, %s", above, x.address(dst))
}

// means leaves the means in above, 16 bits each.
func (x avx) means(above, below Vec) {
	x.m.Scope(func() {
		odd := x.m.Vec()
		for _, row := range []Vec{above, below} {
			x.m.emit("VPSRLW $8, %s, %s", x.name(row), x.name(odd))
			x.m.emit("VPSLLW $8, %s, %[1]s", x.name(row))
			x.m.emit("VPSRLW $8, %s, %[1]s", x.name(row))
			x.ternary("VPADDW", row, row, odd)
		}
	})
	x.ternary("VPADDW", above, above, below)
	x.m.emit("VPSRLW $1, %s, %[1]s", x.name(above))
	x.Zero(below)
	x.ternary("VPAVGW", above, above, below)
}

func (x avx2) StoreMeans(dst Addr, above, below Vec) {
	x.means(above, below)
	x.m.emit("VEXTRACTI128 $1, Y%d, X%d", above, below)
	x.m.emit("VPACKUSWB X%d, X%d, X%[2]d", below, above)
	x.StoreGroup(dst, above)
}

func (x avx512) StoreMeans(dst Addr, above, below Vec) {
	x.means(above, below)
	x.m.emit("VPMOVWB Z%d, %s", above, x.address(dst))
}

func (x arm64) StoreMeans(dst Addr, above, below Vec) {
	x.unary(encoding{"uaddlp", 0x6E202800}, above, "8h", above, "16b")
	x.unary(encoding{"uadalp", 0x6E206800}, above, "8h", below, "16b")
	x.word(0x0F0E8C00|fields(above, above), "rshrn v%d.8b, v%[1]d.8h, #2", above)
	x.m.emit("FMOVD F%d, %d(R%d)", above, dst.offset, dst.base)
}

func (x armv7) StoreMeans(dst Addr, above, below Vec) {
	x.unary(encoding{"vpaddl.u8", 0xF3B00280}, above, above)
	x.unary(encoding{"vpadal.u8", 0xF3B00680}, above, below)
	x.word(0xF28E0850|fieldD(2*above)|fieldM(2*above), "vrshrn.i16 d%d, q%d, #2", 2*above, above)
	x.transfer(0xF400070F, "vst1.8 {d%d}", 2*above, dst)
}
