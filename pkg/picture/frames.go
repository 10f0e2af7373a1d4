package picture

// MayHoldMore reports whether a file may have frames or pages beyond the one that [Decode] gives. Every GIF may. An
// animated WebP cannot be decoded at all.
func MayHoldMore(data []byte) bool {
	f, _ := formatOf(data) // an unknown format has no name
	switch f.name {
	case "GIF":
		return true
	case "PNG":
		return findPNGChunk(data, "acTL") != nil
	case "HEIC", "AVIF":
		return child(data, "moov") != nil
	case "TIFF":
		_, isLast := firstDirectory(data)
		return !isLast
	}
	return false
}
