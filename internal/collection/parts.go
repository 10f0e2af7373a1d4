package collection

import (
	"iter"

	"gossipdex/pkg/table"
)

// PartBatches is how many batches of a table are held at a time: about 128 MB.
const PartBatches = 32

// Parts cuts a table into one or more, each of which is to be read before the next.
func Parts(t table.Table) iter.Seq[table.Table] {
	return func(yield func(table.Table) bool) {
		next, stop := iter.Pull2(t.Batches)
		defer stop()
		part := t
		batch, err, more := next()
		part.Batches = func(yield func(table.Batch, error) bool) {
			for batches := 0; more && batches < PartBatches && yield(batch, err); batches++ {
				batch, err, more = next()
			}
		}
		for yield(part) {
			if !more {
				return
			}
		}
	}
}
