package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// newProgress returns a fit.Options.Progress that draws a bar, or nil if nobody watches standard error.
func newProgress() func(stage string, done, total int) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	var lock sync.Mutex
	var bar *progressbar.ProgressBar
	var shown string
	return func(stage string, done, total int) {
		lock.Lock()
		defer lock.Unlock()
		// Workers report out of order, so a finished bar starts again only for a first step.
		if stage != shown || total != bar.GetMax() || bar.IsFinished() && done <= 1 {
			if bar != nil {
				_ = bar.Finish()
			}
			shown, bar = stage, progressbar.NewOptions(total,
				progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(stage),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		if int64(done) > bar.State().CurrentNum {
			_ = bar.Set(done) // A bar that cannot be drawn is no reason to stop.
		}
	}
}
