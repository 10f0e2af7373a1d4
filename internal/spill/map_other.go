//go:build !unix

package spill

import (
	"errors"
	"os"
)

const canMap = false

func mapFile(*os.File, int, int) ([]byte, error) { return nil, errors.ErrUnsupported }
