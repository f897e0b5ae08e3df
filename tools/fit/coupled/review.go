package coupled

func (f *fitter) review() {}
