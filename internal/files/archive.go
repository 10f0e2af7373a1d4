package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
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
func (in *Input) IsArchive() bool { return in.isZip() || in.isTar() }

func (in *Input) isTar() bool {
	const magicAt = 257
	head, _ := in.Peek(tarBlock) // an error comes back at the next read
	return len(head) == tarBlock && bytes.HasPrefix(head[magicAt:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0
}

// isZip reports whether the content is a zip archive.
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
	if !isOneZip(file, archive.Comment) {
		return errors.New("the archive's index does not cover all of it; were several zips joined?")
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

// isOneZip reports whether a zip's closing record lies where its own offsets put it. It does not where
// zips were joined, of which the library reads only one.
func isOneZip(file *io.SectionReader, comment string) bool {
	const endBytes, locatorBytes, end64Bytes = 22, 20, 56
	at := file.Size() - int64(endBytes+len(comment))
	var tail [locatorBytes + endBytes]byte
	_, _ = file.ReadAt(tail[:], at-locatorBytes) // an archive without members is shorter
	locator := tail[:locatorBytes]
	end := tail[locatorBytes:]
	le := binary.LittleEndian
	switch {
	case !bytes.HasPrefix(end, []byte("PK\x05\x06")): // padding follows it
		return true
	case bytes.HasPrefix(locator, []byte("PK\x06\x07")):
		return int64(le.Uint64(locator[8:]))+end64Bytes+locatorBytes == at
	default:
		return le.Uint32(end[12:])+le.Uint32(end[16:]) == uint32(at) // the index's size and offset
	}
}

// listTar goes on past the end of an archive, as others may have been joined to it.
func (in *Input) listTar(yield func(Member) bool) error {
	counted := &countingReader{Reader: in}
	for {
		if err := in.listOneTar(counted, yield); err != nil {
			return err
		}
		// Reading to the end also reaches the checksum of any compression.
		for {
			block, err := in.Head(tarBlock)
			if err != nil || len(block) == 0 {
				return err
			}
			if len(bytes.Trim(block, "\x00")) > 0 {
				break
			}
			_, _ = counted.Read(make([]byte, len(block))) // it is in the buffer
		}
		if !in.isTar() {
			return errors.New("something other than a tar follows the end of the archive")
		}
	}
}

type countingReader struct {
	io.Reader
	read int64
}

func (c *countingReader) Read(b []byte) (int, error) {
	n, err := c.Reader.Read(b)
	c.read += int64(n)
	return n, err
}

func (in *Input) listOneTar(counted *countingReader, yield func(Member) bool) error {
	archive := tar.NewReader(counted)
	for {
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return err
		}
		before := counted.read
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && counted.read-before < tarBlock: // the library does not miss the closing block
			return ErrCutShort
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
			continue
		case header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.size"]+header.PAXRecords["GNU.sparse.major"] != "":
			return fmt.Errorf("%s is stored as a sparse file, which cannot be read; unpack the archive", header.Name)
		}
		m := Member{Name: header.Name, size: header.Size, Open: openerOf(archive)}
		if header.Typeflag == tar.TypeReg {
			m.keep = func() (*io.SectionReader, error) { return in.keep(archive, counted.read, header.Size) }
		} else {
			m.Open = failingOpen("it is a link or a device; unpack the archive")
		}
		if !yield(m) {
			return errStopped
		}
	}
}

// keep returns a tar's member for reading later: in place if the tar is a plain file, or else as a
// copy at the end of one scratch file.
func (in *Input) keep(member io.Reader, offset, size int64) (_ *io.SectionReader, err error) {
	if in.scratch == nil && in.stored != nil && !in.isCompressed {
		return io.NewSectionReader(in.stored, offset, size), nil
	}
	if in.scratch == nil {
		in.scratch, err = Scratch()
		if err != nil {
			return nil, err
		}
		in.stored = &countingFile{SectionReader: io.NewSectionReader(in.scratch, 0, 0)} // progress now goes by the copies
	}
	offset = in.stored.Size()
	size, err = io.Copy(in.scratch, member)
	in.stored.SectionReader = io.NewSectionReader(in.scratch, 0, offset+size)
	return io.NewSectionReader(in.stored, offset, size), CutShort(err)
}
