package machine

import "fmt"

// NewLabel makes a label, to be placed with [Machine.Mark].
func (m *Machine) NewLabel() Label {
	m.labels++
	return Label(fmt.Sprintf("l%d", m.labels))
}

// Mark places a label.
func (m *Machine) Mark(l Label) { m.lines = append(m.lines, string(l)+":") }

// Unless runs body, in a scope, unless a compares with value as c says.
func (m *Machine) Unless(a Reg, c Cond, value int, body func()) {
	done := m.NewLabel()
	m.JumpIf(a, c, value, done)
	m.Scope(body)
	m.Mark(done)
}

// IfElse runs yes if a compares with value as c says, and otherwise no, each in a scope.
func (m *Machine) IfElse(a Reg, c Cond, value int, yes, no func()) {
	done := m.NewLabel()
	m.Unless(a, c, value, func() {
		no()
		m.Jump(done)
	})
	m.Scope(yes)
	m.Mark(done)
}

// Repeat runs body, in a scope, counter times, which must be at least once. It uses counter up.
func (m *Machine) Repeat(counter Reg, body func()) {
	again := m.NewLabel()
	m.Mark(again)
	m.Scope(body)
	m.countDown(counter, again)
}

// Loop is: for ; left >= step; left -= step { body }. The body has a scope.
func (m *Machine) Loop(left Reg, step int, body func()) {
	m.Unless(left, Less, step, func() {
		if step == 1 {
			m.Repeat(left, body)
			return
		}
		again := m.NewLabel()
		m.Mark(again)
		body()
		m.AddConst(left, -step)
		m.JumpIf(left, AtLeast, step, again)
	})
}

// Partial runs body with Load and Store confined to the first count lanes,
// where 0 < count < Lanes. The other lanes load as zero.
func (m *Machine) Partial(count Reg, body func()) {
	m.confined(partial, func() {
		m.setMask(count)
		m.count = count
		body()
	})
}

// Whole lifts [Machine.Partial] while body runs.
func (m *Machine) Whole(body func()) { m.confined(whole, body) }

func (m *Machine) confined(e extent, body func()) {
	before := m.extent
	m.extent = e
	m.Scope(body)
	m.extent = before
}

// Stream is a pointer that [Machine.Each] moves along.
type Stream struct {
	pointer Reg
	size    int
}

// Floats is a stream of float32s.
func Floats(p Reg) Stream { return Stream{p, FloatSize} }

// Bytes is a stream of bytes.
func Bytes(p Reg) Stream { return Stream{p, 1} }

// Each covers n elements of the streams, and uses n up. It calls body(i), in a
// scope, to handle the i-th vector past the pointers, with i under unroll. At
// the end, loads and stores are confined to the elements that are left, and
// the other lanes load as zero. The pointers finish just past the elements.
func (m *Machine) Each(n Reg, unroll int, body func(i int), streams ...Stream) {
	run := func(vectors, elements int) {
		m.Loop(n, elements, func() {
			for i := range vectors {
				m.Scope(func() { body(i) })
			}
			for _, s := range streams {
				m.AddConst(s.pointer, elements*s.size)
			}
		})
	}
	if unroll > 1 {
		run(unroll, unroll*m.Lanes)
	}
	run(1, m.Lanes)
	for _, s := range streams {
		if s.size != FloatSize { // Few targets can mask bytes.
			m.confined(single, func() { run(1, 1) })
			return
		}
	}
	m.Unless(n, Equal, 0, func() {
		m.Partial(n, func() { body(0) })
		for _, s := range streams {
			m.AddScaled(s.pointer, s.pointer, n, 2)
		}
	})
}

// Rows addresses evenly spaced rows with as few registers as the target allows.
type Rows struct {
	m        *Machine
	pointers []Reg
	stride   Reg
}

// Rows addresses n rows, with first as the first of its pointers. Stride must
// stay as it is. ARM needs a pointer a row, and x86 one for three.
func (m *Machine) Rows(first, stride Reg, n int) Rows {
	r := Rows{m: m, stride: stride, pointers: []Reg{first}}
	for i := m.rowsPerPointer; i < n; i += m.rowsPerPointer {
		p := m.Reg()
		m.AddScaled(p, r.pointers[len(r.pointers)-1], stride, 0)
		if m.rowsPerPointer == 3 {
			m.AddScaled(p, p, stride, 1)
		}
		r.pointers = append(r.pointers, p)
	}
	return r
}

// At is the address of a row.
func (r Rows) At(row int) Addr {
	per := r.m.rowsPerPointer
	return Addr{base: r.pointers[row/per], index: r.stride, scale: row % per}
}

// Advance moves along every row.
func (r Rows) Advance(bytes int) {
	for _, p := range r.pointers {
		r.m.AddConst(p, bytes)
	}
}

// AdvanceRow moves along one row. It is for targets with a pointer a row.
func (r Rows) AdvanceRow(row, bytes int) { r.m.AddConst(r.pointers[row], bytes) }

// Streams lets [Machine.Each] move along every row of float32s.
func (r Rows) Streams() []Stream {
	streams := make([]Stream, len(r.pointers))
	for i, p := range r.pointers {
		streams[i] = Floats(p)
	}
	return streams
}
