package main

// element is the type of an array's elements.
type element struct {
	name  string
	shift int // of its size
}

var bytes, floats, doubles = element{"Bytes", 0}, element{"Floats", 2}, element{"Doubles", 3}

// array is a place in memory, which a sweep moves on.
type array struct {
	element
	cursor register
	spread vector // for bytes: the shuffle that gives each a lane
}

func (e element) from(cursor register) array {
	a := array{element: e, cursor: cursor}
	if e == bytes {
		a.spread = pattern(0xffffff01_ffffff00, 0xffffff03_ffffff02)
	}
	return a
}

// in is the array that a slice parameter holds.
func (e element) in(slice string) array { return e.from(base(slice)) }

// chains is how many independent sums hide the latency of a multiply-add.
const chains = 4

// The numbers of elements that the successive loops of a sweep take at a time.
var (
	anyLength      = []int{chains * lanes, lanes, 1}
	anyShortLength = []int{lanes, 1} // not unrolled
	wholeSixteens  = []int{chains * lanes}
	wholeFours     = []int{lanes}
)

// step is four elements of a sweep, or one in its tail. There the other lanes are read as zero and are not written, so
// that one body serves any length.
type step struct {
	chain  int
	single bool
}

// sweep emits body over n elements of the arrays, and spoils n.
func sweep(n register, widths []int, arrays []array, body func(s step)) {
	for i, width := range widths {
		if i > 0 {
			advance(n, widths[i-1])
		}
		repeat(n, width, func() {
			unroll(max(width/lanes, 1), func(chain int) { body(step{chain, width == 1}) })
			for _, a := range arrays {
				advance(a.cursor, width<<a.shift)
			}
		})
	}
}

func (s step) offset(a array) int { return s.chain * lanes << a.shift }

func (s step) at(a array) memory { return a.cursor.at(s.offset(a)) }

// read loads bytes or floats, as floats.
func (s step) read(a array) vector {
	switch {
	case a.element == floats && s.single:
		return loadFirst(s.at(a))
	case a.element == floats:
		return load(s.at(a))
	default:
		v := s.widen(a)
		return scvtf(v, v)
	}
}

// widen loads bytes, as 32-bit integers.
func (s step) widen(a array) vector {
	if s.single {
		return loadAs("FMOVS", fetch("MOVBU", s.at(a)))
	}
	v := loadFirst(s.at(a))
	return tbl(v, v, a.spread)
}

// write stores floats, or the low bytes of integers, which it spoils.
func (s step) write(v vector, a array) {
	switch {
	case a.element == floats && s.single:
		storeFirst(v, s.at(a))
	case a.element == floats:
		store(v, s.at(a))
	case s.single:
		emit("MOVB %s, %s", fetch("FMOVS", v), s.at(a))
	default:
		evens8h(v, v, v)
		storeFirst(evens16b(v, v, v), s.at(a))
	}
}

func (s step) difference(a, b array) vector {
	v := s.read(a)
	return fsub(v, v, s.read(b))
}

// readWide loads any elements as doubles, in two vectors or one.
func (s step) readWide(a array) []vector {
	switch {
	case a.element == doubles && s.single:
		return []vector{loadAs("FMOVD", s.at(a))}
	case a.element == doubles:
		return loadRun(a.cursor, s.offset(a), 2)
	}
	v := s.read(a)
	if s.single {
		return []vector{fcvtl(v, v)}
	}
	return []vector{fcvtl(fresh(), v), fcvtl2(v, v)}
}

// writeWide stores doubles as doubles or floats. It may spoil them.
func (s step) writeWide(v []vector, a array) {
	switch {
	case a.element == doubles && s.single:
		emit("FMOVD %s, %s", v[0], s.at(a))
	case a.element == doubles:
		storeRun(v, a.cursor, s.offset(a))
	default:
		if fcvtn(v[0], v[0]); !s.single {
			fcvtn2(v[0], v[1])
		}
		s.write(v[0], a)
	}
}
