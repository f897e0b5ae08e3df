package machine

// Indexed is the address index bytes past p, for as long as neither changes.
// On ARM it takes a register, so call it in a scope.
func (m *Machine) Indexed(p, index Reg) Addr {
	if m.rowsPerPointer > 1 {
		return Addr{base: p, index: index, scale: 1}
	}
	sum := m.Reg()
	m.AddScaled(sum, p, index, 0)
	return At(sum, 0)
}
