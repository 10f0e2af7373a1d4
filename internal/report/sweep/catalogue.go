package sweep

// better says which change of a figure is no regression.
type better int

const (
	higher better = iota
	lower
	// equal figures count the data, so a change means that the runs do not compare.
	equal
	// either figures describe a run without judging it.
	either
)

type figure struct {
	name   string
	better better
	// noise is the change that rounding alone can cause in a figure near zero.
	noise float64
}

// catalogue lists the figures that evaluate prints, since CSV and JSON Lines do not say which columns are
// settings. Any other column is taken as one.
var catalogue = []figure{
	{"map", higher, 0}, {"map_std", either, 0}, {"precision_at_k", higher, 0},
	{"mqe", lower, 0}, {"pmm", lower, 1e-5}, {"variance_kept", higher, 0}, {"bytes_per_node", lower, 0},
	{"rec", lower, 1e-9}, {"mqe_local", lower, 0}, {"messages_per_node", lower, 0}, {"busiest_node_bytes", lower, 0},
	{"empty", lower, 0}, {"stalled", lower, 0}, {"iterations", either, 0}, {"ticks", either, 0}, {"crashed", either, 0},
	{"words", either, 0}, {"codebooks", either, 0}, {"codebooks_sampled", either, 0},
	{"hops", lower, 0}, {"messages", lower, 0}, {"bytes", lower, 0}, {"hops_p99", lower, 0}, {"complete", higher, 0},
	{"precision", higher, 0}, {"recall", higher, 0}, {"filter_precision", higher, 0}, {"identical", higher, 0},
	{"load_max_over_mean", lower, 0}, {"bytes_per_document", lower, 0},
	{"messages_per_publication", lower, 0}, {"bytes_per_publication", lower, 0},
	{"rows", equal, 0}, {"vectors", equal, 0}, {"queries", equal, 0}, {"documents", equal, 0}, {"empty_bags", lower, 0},
	{"nodes_with_rows", either, 0}, {"rows_per_node_min", either, 0}, {"rows_per_node_max", either, 0},
}

var figureNamed = func() map[string]figure {
	named := map[string]figure{}
	for _, f := range catalogue {
		named[f.name] = f
	}
	return named
}()

// IsJudged reports whether a figure has a better and a worse side.
func IsJudged(name string) bool {
	f, known := figureNamed[name]
	return known && (f.better == higher || f.better == lower)
}
