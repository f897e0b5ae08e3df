package main

import vm "glimpse/kernels/gen/machine"

var trainingKernels = []vm.Kernel{
	{Name: "addMoments", Signature: "(x, origin, total, squares []float32)", Body: addMoments},
	{Name: "activate", Signature: "(x, out, residual, scale, shift, slopes []float32)", Body: activate},
	{Name: "activateBack", Signature: "(x, gradient, residual, scale, shift, slopes, total, weighted, slopeTotal []float32)", Body: activateBack},
	{Name: "blendChannels", Signature: "(x, y, perX, perY, constant []float32)", Body: blendChannels},
	{Name: "adam", Signature: "(weights, gradient, means, squares []float32, keep, stride, meanShare, squareShare, noise float32)", Body: adam},
}

// eachChannel runs body on every vector of x, and of the other tensors, which are as long. The
// lists hold one number a channel, and start again at each pixel. at addresses any of them by name.
func eachChannel(m *vm.Machine, tensors, lists []string, body func(at func(name string) vm.Addr)) {
	pointers := map[string]vm.Reg{}
	var streams []vm.Stream
	take := func(names []string) {
		for _, name := range names {
			pointers[name] = m.Arg(name)
			streams = append(streams, vm.Floats(pointers[name]))
		}
	}
	take(tensors)
	left, again := m.Len("x"), m.NewLabel()
	m.Mark(again)
	take(lists)
	channels := m.Len(lists[0])
	m.SubReg(left, channels)
	m.Each(channels, 1, func(int) { body(func(name string) vm.Addr { return vm.At(pointers[name], 0) }) }, streams...)
	m.JumpIf(left, vm.Greater, 0, again)
}

// addProduct adds a·b to a vector in memory.
func addProduct(m *vm.Machine, at vm.Addr, a, b vm.Vec) {
	m.Scope(func() {
		sum := m.Loaded(at)
		m.MulAdd(sum, a, b)
		m.Store(at, sum)
	})
}

func addMoments(m *vm.Machine) {
	one := m.Const(1)
	eachChannel(m, []string{"x"}, []string{"origin", "total", "squares"}, func(at func(string) vm.Addr) {
		d := m.Result(vm.Sub, m.Loaded(at("x")), m.Loaded(at("origin")))
		addProduct(m, at("total"), d, one)
		addProduct(m, at("squares"), d, d)
	})
}

// eachActivation is eachChannel with x loaded, and u = scale·x + shift + residual, if there is one.
func eachActivation(m *vm.Machine, tensor string, lists []string, body func(at func(string) vm.Addr, x, u vm.Vec)) {
	pass := func(tensors ...string) {
		eachChannel(m, tensors, append([]string{"scale", "shift", "slopes"}, lists...), func(at func(string) vm.Addr) {
			x, u := m.Loaded(at("x")), m.Loaded(at("shift"))
			m.MulAdd(u, x, m.Loaded(at("scale")))
			if len(tensors) > 2 {
				m.Do(vm.Add, u, u, m.Loaded(at("residual")))
			}
			body(at, x, u)
		})
	}
	withResidual, done := m.NewLabel(), m.NewLabel()
	m.Scope(func() { m.JumpIf(m.Len("residual"), vm.Differs, 0, withResidual) })
	m.Scope(func() { pass("x", tensor) })
	m.Jump(done)
	m.Mark(withResidual)
	pass("x", tensor, "residual")
	m.Mark(done)
}

func activate(m *vm.Machine) {
	zero := m.Zeros(1)[0]
	eachActivation(m, "out", nil, func(at func(string) vm.Addr, _, u vm.Vec) {
		m.SelectLess(u, u, zero, m.Result(vm.Mul, u, m.Loaded(at("slopes"))), u)
		m.Store(at("out"), u)
	})
}

func activateBack(m *vm.Machine) {
	zero, one := m.Zeros(1)[0], m.Const(1)
	eachActivation(m, "gradient", []string{"total", "weighted", "slopeTotal"}, func(at func(string) vm.Addr, x, u vm.Vec) {
		g := m.Loaded(at("gradient"))
		addProduct(m, at("slopeTotal"), g, m.Result(vm.Min, u, zero))
		m.SelectLess(g, u, zero, m.Result(vm.Mul, g, m.Loaded(at("slopes"))), g)
		m.Store(at("gradient"), g)
		addProduct(m, at("total"), g, one)
		addProduct(m, at("weighted"), g, x)
	})
}

func blendChannels(m *vm.Machine) {
	eachChannel(m, []string{"x", "y"}, []string{"perX", "perY", "constant"}, func(at func(string) vm.Addr) {
		sum := m.Loaded(at("constant"))
		m.MulAdd(sum, m.Loaded(at("x")), m.Loaded(at("perX")))
		m.MulAdd(sum, m.Loaded(at("y")), m.Loaded(at("perY")))
		m.Store(at("y"), sum)
	})
}

func adam(m *vm.Machine) {
	weights, gradient, means, squares := m.Arg("weights"), m.Arg("gradient"), m.Arg("means"), m.Arg("squares")
	keep, stride, noise := m.FloatArg("keep"), m.FloatArg("stride"), m.FloatArg("noise")
	meanShare, squareShare := m.FloatArg("meanShare"), m.FloatArg("squareShare")
	towards := func(average vm.Reg, v, share vm.Vec) vm.Vec {
		moved := m.Loaded(vm.At(average, 0))
		m.Scope(func() { m.MulAdd(moved, m.Result(vm.Sub, v, moved), share) })
		m.Store(vm.At(average, 0), moved)
		return moved
	}
	m.Each(m.Len("weights"), 1, func(int) {
		g := m.Loaded(vm.At(gradient, 0))
		m.Do(vm.Add, g, g, noise)
		step := towards(means, g, meanShare)
		m.Do(vm.Mul, g, g, g)
		m.Do(vm.Add, g, g, noise)
		m.Map(vm.EstimateRSqrt, g, towards(squares, g, squareShare))
		m.Do(vm.Mul, step, step, g)
		w := m.Loaded(vm.At(weights, 0))
		m.Do(vm.Mul, w, w, keep)
		m.MulSub(w, step, stride)
		m.Store(vm.At(weights, 0), w)
	}, vm.Floats(weights), vm.Floats(gradient), vm.Floats(means), vm.Floats(squares))
}
