// Package parallel spreads work over goroutines and keeps results in input order.
//
// It uses GOMAXPROCS goroutines, which is what the commands' -j flag sets.
package parallel

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is how many goroutines For and Map keep busy.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls do(worker, i) for each i below n. Calls with one worker number never overlap, and
// that number is below Workers(), so it can index scratch space.
func For(n int, do func(worker, i int)) {
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(n, Workers()); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
}

// Map yields f of each item in order, and ends after the first error of in or f. It reads in on
// another goroutine, at most ahead items before the consumer.
func Map[In, Out any](in iter.Seq2[In, error], ahead int, f func(In) (Out, error)) iter.Seq2[Out, error] {
	type result struct {
		out Out
		err error
	}
	return func(yield func(Out, error) bool) {
		pending := make(chan chan result, ahead)
		running := make(chan struct{}, Workers())
		stop := make(chan struct{})
		defer close(stop)
		go func() {
			defer close(pending)
			for item, err := range in {
				done := make(chan result, 1)
				select {
				case pending <- done:
				case <-stop:
					return
				}
				if err != nil {
					done <- result{err: err}
					return
				}
				running <- struct{}{}
				go func() {
					out, err := f(item)
					<-running
					done <- result{out, err}
				}()
			}
		}()
		for done := range pending {
			if r := <-done; !yield(r.out, r.err) || r.err != nil {
				return
			}
		}
	}
}

// Items is a slice as a sequence that Map takes.
func Items[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
