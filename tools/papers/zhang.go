package main

import (
	"fmt"

	"glimpse/tools/fit/srdcca"
)

func zhang(compensate bool) srdcca.Parameters {
	p := srdcca.Defaults()
	p.Compensate, p.ClosedSet = compensate, true
	return p
}

// onYale returns a method's rank-1 and PSNR as one cell, and bicubic interpolation's PSNR.
func (l *lab) onYale(p srdcca.Parameters, size int) (cell, bicubic string, err error) {
	groups, err := l.measure(trial{"yaleb", p, size})
	if err != nil {
		return "", "", err
	}
	return figure(groups[0].Rank1, 1) + " / " + figure(groups[0].PSNR, 2), "– / " + figure(groups[0].BicubicPSNR, 2), nil
}

func scales(l *lab, t *table) error {
	linear, uncrossed := zhang(true), zhang(true)
	linear.Linear, uncrossed.Crossed = true, 0
	t.header("Probe", "Bicubic", "SRDCCA", "SRDCCA-RC", "RC, linear CCA", "RC, no crossed pairs")
	for _, size := range []int{4, 8, 16} {
		cells := make([]string, 5)
		for i, p := range []srdcca.Parameters{zhang(false), zhang(true), linear, uncrossed} {
			var err error
			if cells[i+1], cells[0], err = l.onYale(p, size); err != nil {
				return err
			}
		}
		t.row(fmt.Sprintf("%d×%[1]d", size), cells...)
	}
	return nil
}

func neighbourCounts(l *lab, t *table) error {
	t.header("k", "SRDCCA", "SRDCCA-RC")
	for _, k := range []int{2, 5, 20, 80} {
		cells := make([]string, 2)
		for i, p := range []srdcca.Parameters{zhang(false), zhang(true)} {
			p.Neighbours = k
			var err error
			if cells[i], _, err = l.onYale(p, 16); err != nil {
				return err
			}
		}
		t.row(fmt.Sprint(k), cells...)
	}
	return nil
}
