package cli

import (
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"

	"gossipdex/pkg/table"
)

// Short work shows no progress at all.
const (
	barDelay    = time.Second
	logInterval = 10 * time.Second
)

// Progress reports on long work: by a bar at a terminal, and by occasional lines in a log.
// Calls must not overlap.
type Progress struct {
	env         *Env
	unit        string
	total       int
	start, last time.Time
	isTerminal  bool
	bar         *progressbar.ProgressBar
}

// Progress starts counting units, such as "images". A total of 0 means that it is not known.
func (e *Env) Progress(unit string, total int) *Progress {
	now := time.Now()
	return &Progress{env: e, unit: unit, total: total, start: now, last: now, isTerminal: isTerminal(e.streams.Err)}
}

// Set says how many units are done.
func (p *Progress) Set(done int) {
	switch waited := time.Since(p.last); {
	case p.env.quiet:
	case p.isTerminal && waited > barDelay:
		if p.bar == nil {
			p.bar = p.newBar()
		}
		p.bar.Describe(p.env.name + ": " + p.unit + p.timeLeft(done))
		_ = p.bar.Set(done) // a bar that cannot be drawn must not stop the work
	case waited > logInterval && p.total > 0:
		p.env.Notef("%d of %d %s%s", done, p.total, p.unit, p.timeLeft(done))
		p.last = time.Now()
	case waited > logInterval:
		p.env.Notef("%d %s", done, p.unit)
		p.last = time.Now()
	}
}

// timeLeft goes by the whole work so far, of which the bar, appearing late, has seen only a part.
func (p *Progress) timeLeft(done int) string {
	if done == 0 || done > p.total {
		return ""
	}
	left := time.Since(p.start) / time.Duration(done) * time.Duration(p.total-done)
	return fmt.Sprintf(", about %s left", left.Round(time.Second))
}

func (p *Progress) newBar() *progressbar.ProgressBar {
	total := p.total
	if total == 0 {
		total = -1
	}
	return progressbar.NewOptions(total, progressbar.OptionSetWriter(p.env.streams.Err),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}

// Close takes the bar away.
func (p *Progress) Close() {
	if p.bar != nil {
		_ = p.bar.Finish() // as in Set
	}
}

// megabytesRead measures the main input. The total is 0 if any of it comes through a pipe.
func (e *Env) megabytesRead() (done, total int) {
	var read, size int64
	for _, in := range e.mainInputs {
		more, of := in.Progress()
		if of == 0 {
			return 0, 0
		}
		read += more
		size += of
	}
	return int(read / 1e6), int(size / 1e6)
}

// WriteCounting is Write, with progress in rows that stand for the given unit. If their total is 0,
// it counts the bytes of the input files where it can, so as to tell the time left.
func (e *Env) WriteCounting(t table.Table, unit string, total int) error {
	_, megabytes := e.megabytesRead()
	byBytes := total == 0 && megabytes > 0
	if byBytes {
		unit, total = "MB", megabytes
	}
	progress := e.Progress(unit, total)
	defer progress.Close()
	done := 0
	counted, err := t.Map(func(b table.Batch) (table.Batch, error) {
		done += b.Rows()
		if byBytes {
			done, _ = e.megabytesRead()
		}
		progress.Set(done)
		return b, nil
	})
	if err != nil {
		return err
	}
	return e.Write(counted)
}
