package picture

import (
	"encoding/binary"
	"iter"
	"slices"
)

// box is a part of a HEIF file (ISO/IEC 23008-12), the container of both HEIC and AVIF.
type box struct {
	kind  string
	body  []byte
	end   int  // where it ends in its parent
	isCut bool // it claims to go on past there
}

func boxes(parent []byte) iter.Seq[box] {
	return func(yield func(box) bool) {
		for rest := parent; len(rest) >= 8; {
			b := box{kind: string(rest[4:8])}
			size, header := uint64(binary.BigEndian.Uint32(rest)), 8
			switch {
			case size == 0:
				size = uint64(len(rest))
			case size == 1 && len(rest) >= 16:
				size, header = binary.BigEndian.Uint64(rest[8:]), 16
			}
			b.isCut = size > uint64(len(rest))
			b.body, rest = split(rest[header:], int64(min(size, uint64(len(rest))))-int64(header))
			b.end = len(parent) - len(rest)
			if !yield(b) {
				return
			}
		}
	}
}

// child gives the body of the first box of a kind, or nil.
func child(parent []byte, kind string) []byte {
	for b := range boxes(parent) {
		if b.kind == kind {
			return b.body
		}
	}
	return nil
}

// fields is the rest of a box's body.
type fields []byte

// next takes a big-endian number of some bytes, or of as many as are left.
func (f *fields) next(bytes int64) (value int) {
	head, rest := split(*f, bytes)
	*f = rest
	for _, b := range head {
		value = value<<8 | int(b)
	}
	return value
}

// version takes the field that starts many boxes.
func (f *fields) version() (version, flags int) {
	version = f.next(1)
	return version, f.next(3)
}

// id takes an item's number, which later versions of a box made longer.
func (f *fields) id(version int) int {
	if version == 0 {
		return f.next(2)
	}
	return f.next(4)
}

// heifProperties gives the properties of all of a file's pictures, and in their order those of the primary one.
func heifProperties(file []byte) (all, primary []box) {
	const mostProperties = 1 << 15 // an association has no bits for more
	meta := fields(child(file, "meta"))
	meta.version()
	for property := range boxes(child(child(meta, "iprp"), "ipco")) {
		if len(all) == mostProperties {
			break
		}
		all = append(all, property)
	}
	item := fields(child(meta, "pitm"))
	version, _ := item.version()
	indexes := associations(child(child(meta, "iprp"), "ipma"), item.id(version))
	for _, i := range slices.DeleteFunc(indexes, func(i int) bool { return i < 1 || i > len(all) }) {
		primary = append(primary, all[i-1])
	}
	return all, primary
}

// associations gives the indexes, from 1, of an item's properties.
func associations(table fields, item int) []int {
	version, flags := table.version()
	indexBytes := int64(1 + flags&1)
	essentialBit := 1 << (8*indexBytes - 1)
	table.next(4) // the count of items
	for len(table) > 0 {
		id := table.id(version)
		indexes := make([]int, table.next(1))
		for i := range indexes {
			indexes[i] = table.next(indexBytes) &^ essentialBit
		}
		if id == item {
			return indexes
		}
	}
	return nil
}
