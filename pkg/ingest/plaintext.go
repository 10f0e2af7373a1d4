package ingest

import (
	"bufio"
	"io"
	"path"
	"slices"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// IsPlainText tells a table from text that has no columns, such as a list of names, for commands
// that take either. It returns a reader of the whole input.
func IsPlainText(in io.Reader) (isPlain bool, whole io.Reader) {
	buffered := bufio.NewReader(in)
	head, _ := buffered.Peek(1024) // an error comes back at the next read
	if len(head) == 0 || table.IsArrow(head) || table.IsParquet(head) || files.IsCompressed(head) {
		return false, buffered
	}
	text, _ := decodeText(strings.NewReader(string(head))).Peek(len(head))
	if slices.Contains(text, 0) {
		return false, buffered
	}
	line, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\t\"", r) })
	isHeader := slices.ContainsFunc(fields, isReserved) || len(fields) > 1 && !looksLikeFileName(line) && !looksLikeFileName(fields[0])
	return !strings.HasPrefix(line, "{") && !isHeader, buffered
}

// looksLikeFileName reports whether text ends in a point and a few letters.
func looksLikeFileName(text string) bool {
	extension := strings.ToLower(path.Ext(strings.TrimSpace(text)))
	return len(extension) > 2 && len(extension) < 7 && extension[1] >= 'a' && extension[1] <= 'z'
}
