package files

import (
	"cmp"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// deleteOnClose has the system delete the file when the process ends, as an open one cannot be removed.
func deleteOnClose(file *os.File) (*os.File, error) {
	if err := file.Close(); err != nil {
		return nil, err
	}
	return os.OpenFile(file.Name(), os.O_RDWR|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0)
}

// createPending stands in for renameio, which has no Windows build.
func createPending(path string) (file *os.File, commit func() error, err error) {
	file, err = os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	return file, func() error {
		if err := cmp.Or(file.Sync(), file.Close()); err != nil {
			return err
		}
		return os.Rename(file.Name(), path)
	}, err
}

// Lock does nothing, as Windows lets no lock outlive the process that took it.
func Lock(*os.File, func()) error { return nil }

// basicInfo is the system's FILE_BASIC_INFO.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	attributes                          uint64 // with its padding
}

// StampOf follows links.
func StampOf(path string) (Stamp, error) {
	file, err := os.Open(path)
	if err != nil {
		return Stamp{}, err
	}
	defer file.Close()
	handle := windows.Handle(file.Fd())
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return Stamp{}, err
	}
	var times basicInfo
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times)))
	return Stamp{
		size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		inode:    uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		modified: times.written.Nanoseconds(),
		changed:  times.changed.Nanoseconds(),
	}, err
}
