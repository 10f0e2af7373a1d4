package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"
)

const tarBlock = 512

// IsArchive reports whether the content is a tar or zip archive.
func (in *Input) IsArchive() bool {
	const magicAt = 257
	head, _ := in.Peek(tarBlock) // an error comes back at the next read
	return in.isZip() || len(head) == tarBlock && bytes.HasPrefix(head[magicAt:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0
}

func (in *Input) isZip() bool {
	head, _ := in.Peek(4) // as above
	return string(head) == "PK\x03\x04" || string(head) == "PK\x05\x06"
}

// Members yields the files of an archive: those of a tar as stored, and those of a zip by name.
func (in *Input) Members(name string) iter.Seq2[Member, error] {
	return listing(func(yield func(Member) bool) error { return in.unpack(name, yield) })
}

func (in *Input) unpack(archive string, yield func(Member) bool) error {
	list := in.listTar
	if in.isZip() {
		list = in.listZip
	}
	err := list(func(m Member) bool {
		m.Name = validName(path.Clean(m.Name))
		m.Path = archive + ": " + m.Name
		return yield(m)
	})
	return WithPath(archive, CutShort(err))
}

func (in *Input) listZip(yield func(Member) bool) error {
	file, err := in.Random()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or cut short (%w)", err)
	}
	for _, f := range archive.File {
		f.Name = strings.ReplaceAll(f.Name, `\`, "/") // as PowerShell writes them
	}
	slices.SortStableFunc(archive.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, f := range archive.File {
		m := Member{Name: f.Name, Open: f.Open, size: int64(f.UncompressedSize64)}
		if isEncrypted := f.Flags&1 != 0; isEncrypted {
			m.Open = failingOpen("it is encrypted")
		}
		if !strings.HasSuffix(f.Name, "/") && !yield(m) {
			return errStopped
		}
	}
	return nil
}

func (in *Input) listTar(yield func(Member) bool) error {
	counted := &io.LimitedReader{R: in, N: 1 << 62}
	archive := tar.NewReader(counted)
	for {
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return err
		}
		before := counted.N
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && before-counted.N < tarBlock: // the library does not miss the closing block
			return ErrCutShort
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, in) // reaches the checksum of any compression
			return err
		case err != nil:
			return err
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
			continue
		case header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.size"]+header.PAXRecords["GNU.sparse.major"] != "":
			return fmt.Errorf("%s is stored as a sparse file, which cannot be read; unpack the archive", header.Name)
		}
		m := Member{Name: header.Name, size: header.Size, Open: openerOf(archive)}
		if header.Typeflag != tar.TypeReg {
			m.Open = failingOpen("it is a link or a device; unpack the archive")
		}
		if !yield(m) {
			return errStopped
		}
	}
}
